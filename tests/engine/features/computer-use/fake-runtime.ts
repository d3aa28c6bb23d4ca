import { existsSync } from 'node:fs';
import path from 'node:path';

// Logs what it receives. The code "ask" needs an approval, and "crash" ends it.
const SOURCE = `
const log = (value) => require('node:fs').appendFileSync(process.env.LOG, JSON.stringify(value) + '\\n');
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const sendResult = (id, text) => send({ id, result: { content: [{ type: 'text', text }, { type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==' }] } });
log({ started: process.argv.slice(2), pid: process.pid, preload: process.env.PRELOAD });
let pendingCallId;
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const message = JSON.parse(line);
  const { id, method, params } = message;
  log(message);
  if (method === 'initialize') send({ id, result: { protocolVersion: params.protocolVersion, capabilities: {} } });
  else if (!method) sendResult(pendingCallId, 'approval: ' + message.result?.action);
  else if (method !== 'tools/call') return;
  else if (params.arguments.code === 'crash') { console.error('out of pixels'); process.exit(3); }
  else if (params.arguments.code !== 'ask') sendResult(id, 'ran ' + params.arguments.code);
  else {
    pendingCallId = id;
    const _meta = { connector_id: 'computer-use', tool_params: { app: 'Notes' }, persist: ['session', 'always'] };
    send({ id: 0, method: 'elicitation/create', params: { message: 'Allow Notes?', requestedSchema: { type: 'object', properties: {} }, _meta } });
  }
});`;

/** Installs a fake of the ChatGPT app's runtime, and returns a reader of what all its versions received. */
export function installRuntime(home, version = '26.1023.4', overrides = {}) {
  const directory = `.codex/plugins/cache/openai-bundled/unified-computer-use/${version}`;
  const log = path.join(home.dir, 'runtime.log');
  const args = [home.write(`${directory}/repl.cjs`, SOURCE), version, 'two words'];
  const server = { command: process.execPath, args, env: { LOG: log, PRELOAD: 'access-check' }, ...overrides };
  home.write(`${directory}/.mcp.json`, JSON.stringify({ mcpServers: { cua_repl: server } }));
  return () => (existsSync(log) ? JSON.parse(`[${home.read(log).trim().split('\n')}]`) : []);
}
