import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import { request } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { recordObservation } from '../../src/engine/features/usage/cache.ts';
import { createSystemContext } from '../../src/engine/platform/context.ts';
import { getSelfCommand } from '../../src/engine/platform/install.ts';
import { findProgram } from '../../src/engine/platform/programs.ts';
import { createHomeWithAgents } from '../engine/workflows/handoff/stub-agents.ts';

const PLUGIN_DIRECTORY = path.resolve('integrations/cloudcli');
const manifest = JSON.parse(readFileSync(path.join(PLUGIN_DIRECTORY, 'manifest.json'), 'utf8'));
const browserPath = ['chromium', 'chromium-browser', 'google-chrome']
  .map((name) => findProgram(createSystemContext(), name))
  .find(Boolean);

/** Starts the plugin's server as CloudCLI does, and returns CloudCLI's proxy to it. */
async function startServer() {
  const home = createHomeWithAgents();
  symlinkSync(getSelfCommand()[1], path.join(home.dir, 'bin', 'ccx'));
  home.write('.ccx/config.toml', '[usage]\nask_agents = false\n');
  const env = { PATH: home.env.PATH, HOME: home.dir, NODE_ENV: 'production', PLUGIN_NAME: manifest.name };
  const server = execa(process.execPath, [manifest.server], {
    cwd: PLUGIN_DIRECTORY,
    env,
    extendEnv: false,
    reject: false,
  });
  onTestFinished(() => void server.kill());
  const { ready, port } = JSON.parse((await once(server.stdout, 'data'))[0]);
  expect(ready).toBe(true);
  const proxy = async (method, route, body?, headers = {}) => {
    const clientRequest = request({ hostname: '127.0.0.1', port, method, path: route, headers }).end(
      JSON.stringify(body),
    );
    const [response] = await once(clientRequest, 'response');
    return { status: response.statusCode, body: JSON.parse(await text(response)) };
  };
  return { home, proxy };
}

test('the server rejects requests that are not from CloudCLI, and invalid session ids', async () => {
  const { home, proxy } = await startServer();
  const { id } = home.sample('claude').addRequest('Fix login').addReply('ok').save();
  const body = { agent: 'claude', id };
  expect((await proxy('POST', '/hand-off', body, { origin: 'http://page.invalid' })).status).toBe(403);
  expect((await proxy('GET', '/usage', undefined, { host: 'page.invalid' })).status).toBe(403);
  expect((await proxy('POST', '/hand-off', { ...body, id: '--latest' })).body.error).toMatch(/session id/);
  expect(await home.json(['links'])).toEqual([]);
});

test.skipIf(!browserPath)('the tab shows usage and sessions, and its button hands one off', async () => {
  const { home, proxy } = await startServer();
  const title = '<img src=x onerror="document.title=1"> 修复登录';
  const { id } = home
    .sample('claude', { title, at: Date.now() - 60_000 })
    .addRequest('Fix login')
    .addReply('ok')
    .save();
  home.sample('codex', { title: 'Tax table' }).addRequest('rates').addReply('ok').save();
  const windows = [
    { minutes: 300, usedPercent: 100, resetsAt: Date.now() + 7_200_000 },
    { minutes: 10_080, usedPercent: 49, resetsAt: Date.now() + 86_400_000 },
  ];
  recordObservation(home.ctx, {
    agent: 'claude',
    account: 'default',
    source: 'status line',
    readAt: Date.now(),
    windows,
  });

  const browser = await chromium.launch({
    executablePath: browserPath,
    args: ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND'],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ locale: 'en-US', viewport: { width: 900, height: 420 } });
  await page.exposeFunction('proxy', proxy);
  const context = { theme: 'light', project: { name: 'shop', path: home.project }, session: { id, title } };
  // A string, since the test runner would rewrite `import()` in a function.
  await page.evaluate(`(async () => {
    const source = new Blob([${JSON.stringify(readFileSync(path.join(PLUGIN_DIRECTORY, manifest.entry), 'utf8'))}], { type: 'text/javascript' });
    window.plugin = await import(URL.createObjectURL(source));
    plugin.mount(document.body, {
      context: ${JSON.stringify(context)},
      onContextChange: (listener) => ((window.change = listener), () => delete window.change),
      rpc: async (...call) => (await proxy(...call)).body,
    });
  })()`);

  await page.getByText(/Continue in Codex/).waitFor();
  expect(await page.locator('.card').allInnerTexts()).toEqual([
    expect.stringMatching(/Claude Code[\s\S]*5h\s+100%[\s\S]*wk\s+49%/),
    expect.stringMatching(/Codex[\s\S]*unknown/),
  ]);
  const first = page.locator('.session').first();
  expect(await first.innerText()).toContain(title);
  expect(await page.locator('img').count()).toBe(0);
  await first.getByRole('button', { name: 'Hand off to Codex' }).click();
  await first.getByRole('button', { name: 'Show partner in Codex' }).waitFor();
  const [link] = await home.json(['links']);
  expect(link.claude).toBe(id);
  expect(await page.getByRole('status').innerText()).toContain(`ccx run --resume ${link.codex}`);

  await page.evaluate(
    `change({ theme: 'dark', project: { path: ${JSON.stringify(`${home.dir}/missing`)} }, session: null })`,
  );
  expect(await page.getByRole('alert').innerText()).toMatch(/missing does not exist/);
  expect(await page.evaluate('plugin.unmount(document.body), [document.body.innerHTML, typeof change]')).toEqual([
    '',
    'undefined',
  ]);
});
