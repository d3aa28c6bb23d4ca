import { expect } from 'vitest';

export const SETTINGS = ['.claude/settings.json', '.codex/config.toml'];

/** Runs ccx, expects success, and returns its JSON. */
export async function runJson(home, ...args) {
  const { exitCode, stdout, stderr } = await home.ccx([...args, '--json']);
  expect(exitCode, stdout + stderr).toBe(0);
  return JSON.parse(stdout);
}

/** Doctor's checks whose status is not ok, by "group part". */
export async function listFailedChecks(home) {
  const checks = JSON.parse((await home.ccx(['doctor', '--json'])).stdout);
  return Object.fromEntries(
    checks.filter(({ status }) => status !== 'ok').map((check) => [`${check.group} ${check.part}`, check]),
  );
}

/** Hands a Claude session to Codex, and expects one new turn to cross in each direction. */
export async function expectSync(home) {
  const claude = await home.askClaude('Start on the tax table');
  const { target } = await runJson(home, 'to', 'codex', claude.id, '--no-open');
  await home.askCodex('Round half up in Codex', { resume: target.id });
  await home.askClaude('Keep the old API in Claude', { resume: claude.id });
  expect(home.model.getLastRequest('claude').latest).toContain('Round half up in Codex');
  await home.askCodex('Go on', { resume: target.id });
  expect(home.model.getLastRequest('codex').latest).toContain('Keep the old API in Claude');
}
