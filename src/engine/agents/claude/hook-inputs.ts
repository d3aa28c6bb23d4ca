import path from 'node:path';
import { tryReadJson } from '../../platform/files.ts';
import { canonicalizePath, listAncestors } from '../../platform/paths.ts';
import { findWorkingTree } from '../../platform/project.ts';
import type { AgentRuntime } from '../agent.ts';
import type { HookInputs } from '../plugin-host.ts';

const SETTINGS_FILES = ['settings.json', 'settings.local.json'];
const HOME_FILES = [...SETTINGS_FILES, 'remote-settings.json', 'policy-limits.json'];
const POLICY_PATHS = ['/etc/claude-code', '/Library/Application Support/ClaudeCode', '/Library/Managed Preferences'];

export function listHookInputs(home: AgentRuntime, cwd: string): HookInputs {
  const directory = canonicalizePath(cwd);
  const directories = new Set([...listAncestors(directory), findWorkingTree(directory)?.root ?? directory]);
  const projectFiles = [...directories].flatMap((dir) => SETTINGS_FILES.map((name) => path.join(dir, '.claude', name)));
  return {
    paths: [...POLICY_PATHS, ...HOME_FILES.map((name) => path.join(home.dir, name)), ...projectFiles],
    values: [
      Object.entries(home.processEnv)
        .filter(([name, value]) => /^(?:CLAUDE|ANTHROPIC)_/.test(name) && value)
        .sort(),
      // Claude Code rewrites these as it starts, so their content is compared.
      ['installed_plugins', 'known_marketplaces'].map((name) =>
        tryReadJson(path.join(home.dir, 'plugins', `${name}.json`)),
      ),
    ],
  };
}
