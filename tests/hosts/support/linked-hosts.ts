import { expect } from 'vitest';
import { withAppServer } from '../../../src/engine/agents/codex/app-server.ts';
import { codex } from '../../../src/engine/agents/codex/descriptor.ts';
import { createRuntime } from '../../../src/engine/agents/program.ts';
import { makeHostHome } from './host-home.ts';

// ccx's hook, and beside it someone else's. The file `fault` in the home makes one of them misbehave.
const FAULTY_HOOK = `#!/bin/sh
fault=$(cat "$HOME/fault" 2>/dev/null)
case "$1:$fault" in
  other:blocked) echo 'Blocked by another hook' >&2; exit 2 ;;
  other:*) cat >/dev/null ;;
  *:timeout) ccx hook "$1"; sleep 60 ;;
  *:killed) ccx hook "$1" >/dev/null; kill -9 $$ ;;
  *) exec ccx hook "$1" ;;
esac
`;
const TIMEOUT_S = 5;

/** A real Claude session, handed off to a real Codex thread. The hooks come from `ccx setup` unless `faulty`. */
export async function createLinkedHosts({ faulty = false, ...options } = {}) {
  const home = await makeHostHome(options);
  const withCodex = (work) =>
    withAppServer(home.ctx, createRuntime(home.ctx, codex.getDefaultHome(home.ctx)), work, { experimentalApi: true });
  const json = async (...args) => {
    const { stdout, stderr, exitCode } = await home.ccx([...args, '--json']);
    expect(exitCode, stderr).toBe(0);
    return JSON.parse(stdout);
  };
  if (faulty) await installFaultyHooks(home, withCodex);
  else await json('setup', '--yes');

  const { id } = await home.askClaude('The opening request');
  const ids = { claude: id, codex: (await json('to', 'codex', id, '--no-open')).target.id };
  const sendPrompt = (agent, prompt, more = {}) =>
    (agent === 'claude' ? home.askClaude : home.askCodex)(prompt, { resume: ids[agent], ...more });
  return {
    ...home,
    ids,
    sendPrompt,
    json,
    withCodex,
    injectFault: (name) => home.write('fault', name),
    /** How often `text` is in what the agent's model was last sent. */
    countOccurrences: (agent, text) => home.model.getLastRequest(agent).text.split(text).length - 1,
  };
}

async function installFaultyHooks(home, withCodex) {
  const script = home.write('hook.sh', FAULTY_HOOK, 0o755);
  const buildHookGroup = (hookArgument) => ({
    hooks: [{ type: 'command', command: `${script} ${hookArgument}`, timeout: TIMEOUT_S }],
  });
  const buildHooks = (agent) => ({ UserPromptSubmit: [buildHookGroup(agent), buildHookGroup('other')] });
  const settings = JSON.parse(home.read('.claude/settings.json'));
  home.write('.claude/settings.json', JSON.stringify({ ...settings, hooks: buildHooks('claude') }));
  home.write('.codex/hooks.json', JSON.stringify({ hooks: buildHooks('codex') }));
  await withCodex(async (call) => {
    const [listed] = (await call('hooks/list', { cwds: [home.project] })).data;
    const value = Object.fromEntries(listed.hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
    await call('config/batchWrite', { edits: [{ keyPath: 'hooks.state', mergeStrategy: 'upsert', value }] });
  });
}
