import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { getCachePath, getDataPath } from '../../src/engine/platform/paths.ts';
import { withInvalidValue } from './mutate.ts';
import { CRASH, createPopulatedHome, ROUNDS, readFilesRecursively } from './populated-home.ts';

/** A home in which ccx has stored and cached data of every kind that needs no real agent. */
async function createHomeWithStoredData() {
  const home = createPopulatedHome();
  await home.ccx(['provider', 'switch', 'alpha', '--model', 'other', '--yes']);
  await home.ccx(['account', 'add', 'work', '--no-login', '--yes']);
  await home.link();
  const { hookSpecificOutput } = JSON.parse((await home.hook('claude')).stdout);
  home.claude.addRequest('go on').addHookContext(hookSpecificOutput.additionalContext).addReply('Seen.').save();
  await Promise.all([
    home.hook('codex'),
    home.status(),
    home.ccx(['search', 'invoice']),
    home.ccx(['delegate', 'claude', 'hi']),
  ]);
  return home;
}

const runReports = (home) =>
  Promise.all([
    home.hook('codex'),
    home.status(),
    ...['list', 'links', 'diff', 'search invoice', 'usage', 'menubar'].map((line) => home.ccx(line.split(' '))),
  ]);

const CORRUPTIONS = [
  (text) => text.slice(0, text.length >> 1),
  // Valid JSON with the right version, but the wrong schema.
  (text) =>
    text
      .replace(/:\[/g, ':[null,')
      .replace(/,\]/g, ']')
      .replace(/"value":.*/, '"value":{"stamp":1}}'),
  ...Array.from(
    { length: ROUNDS + 1 },
    (_, round) => (text) => withInvalidValue(text, (round + 1) * 104_729 + text.length),
  ),
];

test('a corrupt cache of any kind is rebuilt, and the output is unchanged', async () => {
  const home = await createHomeWithStoredData();
  const files = readFilesRecursively(getCachePath(home.ctx));
  const links = (await home.ccx(['links', '--json'])).stdout;
  for (const corruptText of CORRUPTIONS) {
    for (const [file, text] of Object.entries(files)) writeFileSync(file, corruptText(text), 'latin1');
    const results = await runReports(home);
    for (const { all, command, exitCode } of results) {
      expect.soft(all, command).not.toMatch(CRASH);
      expect.soft(exitCode, command).toBe(0);
    }
    expect.soft(results[0].stdout).toContain('additionalContext');
    expect.soft((await home.ccx(['links', '--json'])).stdout).toBe(links);
  }
});

test('corrupt stored data of any kind is reported by doctor and never reset', async () => {
  const home = await createHomeWithStoredData();
  const storedFiles = Object.entries(readFilesRecursively(getDataPath(home.ctx))).filter(([, text]) =>
    text.startsWith('{"format":'),
  );
  expect(storedFiles.length).toBeGreaterThan(6);
  for (const [file, text] of storedFiles) writeFileSync(file, text.slice(0, 40));
  const changes = ['account add spare --no-login', 'provider switch openai', 'to codex --new --no-open', 'rollback'];
  const results = [...(await runReports(home)), await home.link()];
  for (const line of changes) results.push(await home.ccx([...line.split(' '), '--yes']));
  for (const { all, command } of results) expect.soft(all, command).not.toMatch(CRASH);
  const doctor = await home.ccx(['doctor', '--json']);
  for (const [file, text] of storedFiles) {
    expect.soft(readFileSync(file, 'utf8'), file).toBe(text.slice(0, 40));
    // For the delivery log, it reports only the first corrupt entry.
    expect.soft(doctor.stdout).toContain(path.relative(getDataPath(home.ctx), file).replace(/(?<=sent\/).*/, ''));
  }
});

test('sessions can still be read and handed off as text while stored data is corrupt', async () => {
  const home = createPopulatedHome();
  for (const file of ['links/links.json', 'setup.json', 'operations/running/1.json'])
    home.write(getDataPath(home.ctx, file), '{');
  for (const args of [['list'], ['show'], ['search', 'invoice'], ['export'], ['to', 'codex', '--print']]) {
    const { stdout, stderr } = await home.ccx(args);
    expect.soft(stdout, `${args} ${stderr}`).toContain('plain');
  }
});

test('linking succeeds with a corrupt lock file', async () => {
  const home = createPopulatedHome();
  home.write(getDataPath(home.ctx, 'locks', 'operations.lock'), 'not a database '.repeat(100));
  expect(await home.link()).toMatchObject({ exitCode: 0 });
});
