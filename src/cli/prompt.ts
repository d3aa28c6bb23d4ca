import { createInterface } from 'node:readline';
import { sanitize } from '../engine/platform/text.ts';

export function canPromptUser(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true;
}

/** The user's answer in lower case; empty if they close the input. Check `canPromptUser` first. */
export async function promptUser(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    terminal.once('close', () => resolve('')).once('SIGINT', () => process.exit(130));
    terminal.question(`${sanitize(question)} `, resolve);
  });
  terminal.close();
  return answer.trim().toLowerCase();
}

/** Returns true only for an explicit yes. */
export async function promptConfirmation(question: string): Promise<boolean> {
  return /^(?:y|yes|是|好)$/.test(await promptUser(`${question} [y/N]`));
}
