import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { runCcx } from './ccx.mjs';

const OTHER_AGENT = new Map([
  ['claude', 'codex'],
  ['codex', 'claude'],
]);
const MAX_BODY_BYTES = 16 * 1024;

const routes = new Map([
  ['GET /usage', async () => ({ usage: await runCcx(['usage']), next: await runCcx(['next']) })],
  [
    'POST /sessions',
    async ({ project }) => ({
      sessions: typeof project === 'string' ? await runCcx(['list'], [], { cwd: project }) : [],
    }),
  ],
  [
    'POST /hand-off',
    async ({ agent, id }) => {
      if (!OTHER_AGENT.has(agent) || !/^[\da-f-]{36}$/.test(id)) throw new Error('Expected an agent and a session id.');
      // The browser may be on another machine, and CloudCLI lists the new session by itself.
      const { target, operation } = await runCcx(['to', '--no-open'], [OTHER_AGENT.get(agent), id]);
      return { target, created: operation !== null };
    },
  ],
]);

const server = createServer(async (request, response) => {
  const sendJson = (status, value) =>
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
  // CloudCLI's proxy sends neither header and names the loopback address; a web page cannot do the same.
  const { origin, host, 'sec-fetch-site': site, 'content-length': length } = request.headers;
  if (origin || site || host !== `127.0.0.1:${server.address().port}`)
    return sendJson(403, { error: 'Only CloudCLI may call this.' });
  const route = routes.get(`${request.method} ${request.url.split('?')[0]}`);
  if (!route) return sendJson(404, { error: 'Unknown route.' });
  if (Number(length) > MAX_BODY_BYTES) return sendJson(413, { error: 'The request is too large.' });
  try {
    sendJson(200, await route(Number(length) > 0 ? await json(request) : {}));
  } catch (error) {
    // The tab receives only the status of a failed call, so the error is sent with status 200.
    sendJson(200, { error: error.message });
  }
});

server.listen(0, '127.0.0.1', () => console.log(JSON.stringify({ ready: true, port: server.address().port })));
