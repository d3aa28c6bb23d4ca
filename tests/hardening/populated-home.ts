import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { createHomeWithAgents } from '../engine/workflows/handoff/stub-agents.ts';
import { buildStatusLineInput } from '../support/usage.ts';

export const KEY_BODY = 'Zq7madeUp4Kx9'.repeat(3);
export const KEY = `sk-ant-api03-${KEY_BODY}`;

/** Multiplies the seeded cases, for a longer search by hand. */
export const ROUNDS = Number(process.env.CCX_TEST_ROUNDS ?? 1);

export const CODEX_CONFIG = `model = "gpt-5"

[model_providers.alpha]
name = "Alpha"
base_url = "http://127.0.0.1:9/v1"
`;

/** Matches the output of an unexpected error, and a missing value formatted into a message. */
export const CRASH = /CCX_DEBUG|^\s+at .*:\d+:\d+\)?$|\bundefined\b|\bNaN\b|\[object Object\]/m;

/** A home with a session in each agent. `words` is included in every message. */
export function createPopulatedHome({ words = 'plain', directory = undefined, branch = undefined } = {}) {
  const home = createHomeWithAgents();
  home.write('.ccx/config.toml', '[usage]\nask_agents = false\n');
  home.write('.codex/config.toml', CODEX_CONFIG);
  const cwd = directory ? home.makeProject(directory) : home.project;
  const [claude, codex] = ['claude', 'codex'].map((agent) =>
    home
      .sample(agent, { title: `${words} title`, cwd, branch })
      .addRequest(`Fix the ${agent} invoice, ${words}`)
      .addTasks([{ text: words, status: 'pending' }])
      .setGoal(words)
      .addCommand(`echo ${words}`, words, 1)
      .addEdit(`${words}.ts`, 'a', words)
      .addSubagent(words, words)
      .addReply(words)
      .save(),
  );
  const sessions = { claude, codex };
  const hookInput = (agent) => {
    const { id, path: file } = sessions[agent];
    return { hook_event_name: 'UserPromptSubmit', session_id: id, transcript_path: file, cwd, prompt: 'go on' };
  };
  const ccx = (args, options = {}) => home.ccx(args, { cwd, all: true, timeout: 50_000, ...options });
  return {
    ...home,
    ...sessions,
    cwd,
    ccx,
    hookInput,
    hook: (agent, options = {}) => ccx(['hook', agent], { input: JSON.stringify(hookInput(agent)), ...options }),
    status: (options = {}) =>
      ccx(['statusline'], {
        input: buildStatusLineInput({ session: claude.id, transcript_path: claude.path }),
        ...options,
      }),
    link: () => ccx(['link', claude.id, codex.id, '--yes']),
  };
}

/** Every file under `directory`, with its text. */
export function readFilesRecursively(directory): Record<string, string> {
  const files = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return Object.fromEntries(
    files
      .map(({ parentPath, name }) => path.join(parentPath, name))
      .map((file) => [file, readFileSync(file, 'latin1')]),
  );
}
