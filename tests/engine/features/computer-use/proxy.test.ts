import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { getSelfCommand } from '../../../../src/engine/platform/install.ts';
import { isAlive } from '../../../../src/engine/platform/programs.ts';
import { makeHome } from '../../../support/home.ts';
import { installRuntime } from './fake-runtime.ts';

async function connectClient(home, action = 'accept') {
  const [command, entry] = getSelfCommand();
  const client = new Client({ name: 'test', version: '1' }, { capabilities: { elicitation: {} } });
  client.setRequestHandler('elicitation/create', () => ({ action }));
  await client.connect(new StdioClientTransport({ command, args: [entry, 'computer'], env: home.env }));
  onTestFinished(() => client.close());
  const runScript = async (code) => {
    const { content, isError = false } = await client.callTool({ name: 'js', arguments: { code } });
    return { text: content[0].text, isError };
  };
  return { client, runScript };
}

const getTurnId = ({ params }) => JSON.parse(params._meta['x-codex-turn-metadata']).turn_id;

test('starts the newest version at the first call, exactly as configured, and stops it on disconnect', async () => {
  const home = makeHome();
  installRuntime(home, '26.930.1');
  const readReceived = installRuntime(home, '26.1023.4');
  const { client, runScript } = await connectClient(home);
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['js', 'js_reset', 'turn_ended']);
  await client.callTool({ name: 'turn_ended' });
  expect(readReceived()).toEqual([]);

  expect((await Promise.all([runScript('one'), runScript('two')])).map(({ text }) => text)).toEqual([
    'ran one',
    'ran two',
  ]);
  const [start, initializeRequest] = readReceived();
  expect(readReceived().filter(({ started }) => started)).toMatchObject([
    { started: ['26.1023.4', 'two words'], preload: 'access-check' },
  ]);
  expect(initializeRequest.params).toMatchObject({
    clientInfo: { name: 'test' },
    capabilities: { elicitation: { form: {} } },
  });
  await client.close();
  await expect.poll(() => isAlive(start.pid), { timeout: 10_000 }).toBe(false);
  expect(readReceived().at(-1).params.name).toBe('turn_ended');
});

test('tells the runtime which turn ended, and starts another', async () => {
  const home = makeHome();
  const readReceived = installRuntime(home);
  const { client, runScript } = await connectClient(home);
  await runScript('one');
  await client.callTool({ name: 'turn_ended' });
  await runScript('two');
  const [first, ended, second] = readReceived().filter(({ method }) => method === 'tools/call');
  expect(ended.params).toMatchObject({ name: 'turn_ended', arguments: { turn_id: getTurnId(first) } });
  expect(getTurnId(second)).not.toBe(getTurnId(first));
});

test.each([
  ['accept', { action: 'accept', content: {}, _meta: { persist: 'session' } }],
  ['decline', { action: 'decline' }],
])("forwards the user's %s, even where Codex would not prompt", async (action, result) => {
  const home = makeHome();
  home.write('.codex/config.toml', 'approval_policy = "never"\n');
  const readReceived = installRuntime(home);
  const { runScript } = await connectClient(home, action);
  expect((await runScript('ask')).text).toBe(`approval: ${action}`);
  expect(readReceived().at(-1)).toEqual({ jsonrpc: '2.0', id: 0, result });
});

test('names what is missing, and tries again at each call', async () => {
  const home = makeHome();
  const { runScript } = await connectClient(home);
  expect(await runScript('a')).toEqual({
    isError: true,
    text: expect.stringMatching(/not installed.*ChatGPT app for macOS/),
  });
  installRuntime(home, '1.0', { command: '/no/such/node' });
  expect((await runScript('a')).text).toContain('/no/such/node, is missing');
  installRuntime(home, '1.1', { args: ['-e', 'console.error("no licence"); process.exit(4)'] });
  expect((await runScript('a')).text).toContain('did not start: exit 4. no licence');
  installRuntime(home, '1.2');
  expect(await runScript('crash')).toEqual({ isError: true, text: expect.stringContaining('exit 3. out of pixels') });
  expect(await runScript('a')).toEqual({ isError: false, text: 'ran a' });
});

test('traces the traffic without secrets or screenshots', async () => {
  const home = makeHome();
  installRuntime(home);
  home.write('.ccx/config.toml', '[computer_use]\ntrace = "~/trace.jsonl"\n');
  const key = `sk-ant-api03-${'Ab1'.repeat(20)}`;
  await (await connectClient(home)).runScript(`type ${key}`);
  const trace = home.read('trace.jsonl');
  expect(trace).toContain('ran type [redacted');
  expect(trace).not.toMatch(/Ab1Ab1|iVBOR/);
});
