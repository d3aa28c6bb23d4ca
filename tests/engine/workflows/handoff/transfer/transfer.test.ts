import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildHandoffContext } from '../../../../../src/engine/workflows/handoff/context.ts';
import { readBundle, unpackBundle } from '../../../../../src/engine/workflows/handoff/transfer/import.ts';
import { createHomeWithAgents } from '../stub-agents.ts';

const KEY = `ghp_${'aB3'.repeat(12)}`;

async function exportSample(...flags) {
  const home = createHomeWithAgents();
  home.write('code/shop/draft.txt', '');
  home
    .sample('claude', { title: 'Tax table' })
    .addRequest(`Build the tax table with ${KEY}`)
    .addCommand(`env ${KEY}`, `${'x'.repeat(3990)} ${KEY} ${'y'.repeat(9000)}`, 1)
    .addEdit('src/tax.ts', 'old', KEY)
    .addTasks([{ text: `Rotate ${KEY}`, status: 'pending' }])
    .addReply('Started.')
    .save();
  return { home, text: (await home.ccx(['export', ...flags])).stdout };
}

test('a session piped to another machine becomes a native one in the directory there', async () => {
  const { home, text } = await exportSample();
  expect(text).not.toMatch(new RegExp(`ghp_|${home.project}`));
  const there = createHomeWithAgents();
  const { stdout, stderr } = await there.ccx(['import', '-', '--to', 'codex', '--json'], { input: text });
  const { source, target } = JSON.parse(stdout);
  expect([source, target.cwd, target.title, target.linkedTo]).toEqual([null, there.project, 'Tax table', null]);
  expect(stderr).toContain('Uncommitted changes stayed');
  expect(readFileSync(target.path, 'utf8')).toMatch(/Build the tax table[\s\S]*src\/tax\.ts[\s\S]*Rotate/);
  expect((await there.json(['log']))[0].kind).toBe('import');
});

test('--markdown is readable and redacted', async () => {
  const { text } = await exportSample('--markdown');
  expect(text).toMatch(/Build the tax table with \[redacted[\s\S]*Started\./);
});

test('a directory passed as a bundle is reported as a missing file', async () => {
  expect((await createHomeWithAgents().ccx(['import', '.', '--to', 'codex'])).stderr).toContain('There is no file');
});

test('a bundle saved with a BOM, CRLF and indentation reads the same', async () => {
  const { home, text } = await exportSample();
  const saved = home.write('b.json', `\ufeff${JSON.stringify(JSON.parse(text), null, 2).replaceAll('\n', '\r\n')}\r\n`);
  const print = async (file) => (await home.ccx(['import', file, '--to', 'cc', '--print'], { input: text })).stdout;
  expect(await print(saved)).toContain('Started.');
  expect(await print(saved)).toBe(await print('-'));
});

test('a bundle cannot choose a path, an id or an argument', async () => {
  const { text } = await exportSample();
  const there = createHomeWithAgents();
  const hostile = { ...JSON.parse(text), title: '--dangerous $(x)\x1b]0;t\x07', cwd: '/etc', path: '/etc/x' };
  const { target, command } = await there.json(['import', '-', '--to', 'claude'], { input: JSON.stringify(hostile) });
  expect([target.cwd, target.title, command.slice(1)]).toEqual([
    there.project,
    '--dangerous $(x)',
    ['--resume', target.id],
  ]);
  expect(target.id).not.toBe(hostile.id);
});

test.each([
  ['', /empty/],
  ['# Markdown', /not a ccx bundle/],
  ['{"ccxBundle":2}', /newer ccx/],
  ['{"ccxBundle":1,"agent":"claude","id":"../x"}', /\(id\)/],
])('%j is refused with its cause', async (input, cause) => {
  const { exitCode, stderr } = await createHomeWithAgents().ccx(['import', '-', '--to', 'codex'], { input });
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(cause)]);
});

test('an endless input is refused at the limit', async () => {
  const chunk = Buffer.alloc(1 << 20);
  const endless = (function* () {
    for (;;) yield chunk;
  })();
  await expect(readBundle(Readable.from(endless), 'stdin')).rejects.toThrow(/32 MB/);
});

test('a mutated bundle is refused or imported, and never crashes or leaks a key', async () => {
  const { home, text } = await exportSample();
  const short = text.replace(/x{100,}|y{100,}/g, 'z');
  const ctx = { ...home.ctx, platform: 'darwin', run: async () => ({ stdout: '' }) };
  const insert = fc.constantFrom('', '"', '\\u0000', '\\ud800', 'null', '-1', '[]', ` ${KEY} `, '\\n```');
  await fc.assert(
    fc.asyncProperty(fc.nat(short.length), fc.nat(6), insert, async (at, cut, put) => {
      const input = Readable.from([Buffer.from(short.slice(0, at) + put + short.slice(at + cut))]);
      const bundle = await readBundle(input, 'b').catch((error) => void expect(error.name).toBe('UserError'));
      if (!bundle) return;
      const { handoffSource, workspace } = await unpackBundle(ctx, bundle, home.project);
      expect(buildHandoffContext(handoffSource, workspace, 8000).text).not.toContain(KEY);
    }),
    { seed: 3, numRuns: 400 },
  );
});

test('an import of a session in plan mode opens read-only', async () => {
  const { text } = await exportSample();
  const input = JSON.stringify({ ...JSON.parse(text), permissionMode: 'plan' });
  const { stdout } = await createHomeWithAgents().ccx(['import', '-', '--to', 'codex', '--go', '--json'], { input });
  expect(JSON.parse(stdout).command.slice(-4, -2)).toEqual(['--sandbox', 'read-only']);
});
