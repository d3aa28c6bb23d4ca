import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { type Bench, buildCcxCommand } from './measure.ts';

export async function benchMcp(bench: Bench): Promise<void> {
  if (!bench.nameFilter.test('MCP')) return;
  const { taskSessions: planted, project, env, words } = bench.home;
  const [partner, session] = ['claude', 'codex'].map((name) => planted.find(({ agent }) => agent === name)?.id);
  const [command = '', ...args] = buildCcxCommand('mcp');
  const connect = async (): Promise<Client> => {
    const client = new Client({ name: 'bench', version: '1' });
    await client.connect(new StdioClientTransport({ command, args, cwd: project, env }));
    return client;
  };
  await bench.repeat('MCP start', async () => {
    const start = performance.now();
    const client = await connect();
    const ms = performance.now() - start;
    await client.close();
    return ms;
  });

  const client = await connect();
  const timeToolCall = async (name: string, input: object): Promise<number> => {
    const start = performance.now();
    const { isError, content } = await client.callTool({ name, arguments: { ...input }, _meta: { threadId: session } });
    if (isError) throw new Error(`${name}: ${JSON.stringify(content)}`);
    return performance.now() - start;
  };
  const benchTool = (name: string, input: object, detail = '', before?: () => unknown): Promise<void> =>
    bench.repeat(`MCP \`${name}\`${detail}`, async () => {
      await before?.();
      return timeToolCall(name, input);
    });
  const link = (): Promise<number> => timeToolCall('link', { partner });

  await benchTool('list_sessions', { all: true });
  await benchTool('search_sessions', { query: words.rare, text: true, all: true });
  for (const size of new Set(planted.map((entry) => entry.size))) {
    await benchTool(
      'read_session',
      { session: planted.find((entry) => entry.size === size)?.id, offset: 100 },
      `, ${size}`,
    );
  }
  await benchTool('unlink', {}, '', link);
  await link();
  await benchTool('pull', {}, ', 2 MB');
  await benchTool('link', { partner }, '', () => timeToolCall('unlink', {}));
  await benchTool('hand_off', { new: true, open: false });
  await timeToolCall('unlink', {});
  await client.close();
}
