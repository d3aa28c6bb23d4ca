import { listAgentsWith } from '../../agents/registry.ts';

export const SHELLS = ['zsh', 'bash', 'fish'] as const;
export type Shell = (typeof SHELLS)[number];

/** Shell functions that run each agent on the active account, or directly if ccx is not installed. */
export function formatShellFunctions(shell: Shell): string {
  return listAgentsWith('auth')
    .map((agent) => {
      const run = `command ccx run --agent ${agent} --stay --`;
      // The `function` keyword keeps an alias of the same name from rewriting the definition.
      return shell === 'fish'
        ? `function ${agent}\n  if command -q ccx\n    ${run} $argv\n  else\n    command ${agent} $argv\n  end\nend`
        : `function ${agent} {\n  if command -v ccx >/dev/null 2>&1; then ${run} "$@"; else command ${agent} "$@"; fi\n}`;
    })
    .join('\n');
}
