/** The opposite agent in a fixture that pairs Claude Code with Codex. */
export function getPairedAgent(agent: string): 'claude' | 'codex' {
  return agent === 'claude' ? 'codex' : 'claude';
}
