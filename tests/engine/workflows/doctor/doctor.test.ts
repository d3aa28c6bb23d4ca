import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadCapability } from '../../../../src/engine/agents/registry.ts';
import { makeHome } from '../../../support/home.ts';

async function runDoctorCommand(home) {
  const { stdout, exitCode } = await home.ccx(['doctor', '--json']);
  return {
    exitCode,
    ...Object.fromEntries(JSON.parse(stdout).map((check) => [`${check.group} ${check.part}`, check])),
  };
}

test('on a bare machine it fails, and every finding names its fix', async () => {
  const { exitCode, ...checks } = await runDoctorCommand(makeHome());
  expect(exitCode).toBe(1);
  expect(checks['ccx launcher']).toMatchObject({ status: 'fail', fix: 'Run: ccx setup' });
  for (const { status, fix } of Object.values(checks)) expect(status === 'ok').toBe(fix === null);
});

test('warns of a release and of records that it does not know', async () => {
  const home = makeHome();
  home.installStub('codex', 'console.log("codex-cli 0.1000.0")');
  home.installStub('claude', 'console.log("2.1.99 (Claude Code)")');
  const session = loadCapability(
    'codex',
    'fixtures',
  )({ dir: home.codexDir, cwd: home.project })
    .addRequest('Hello')
    .addReply('Hi')
    .save();
  expect((await runDoctorCommand(home))['Codex sessions'].status).toBe('ok');
  appendFileSync(session.path, '{"timestamp":"2030-01-01T00:00:00Z","type":"turn_v9","payload":{}}\n');

  const checks = await runDoctorCommand(home);
  expect(checks['Codex program']).toMatchObject({ status: 'warn', fix: expect.stringContaining('ccx update') });
  expect(checks['Claude Code program']).toMatchObject({ status: 'warn', fix: expect.stringContaining('npm install') });
  expect(checks['Codex sessions']).toMatchObject({ status: 'warn', detail: expect.stringContaining('1 record') });
});

test('reports each invalid file that ccx stores, and does not modify it', async () => {
  const home = makeHome();
  home.installStub('codex', '');
  const files = ['.ccx/config.toml', '.ccx/ccx-data/links/links.json', '.ccx/ccx-data/accounts.json'];
  for (const file of files) home.write(file, '{oops');
  const checks = await runDoctorCommand(home);
  for (const [index, part] of ['config', 'links', 'data'].entries()) {
    expect(checks[`ccx ${part}`]).toMatchObject({ status: 'fail', detail: expect.stringContaining(files[index]) });
    expect(home.read(files[index])).toBe('{oops');
  }
});
