import type { Context } from '../../../platform/context.ts';
import type { RunResult } from '../../../platform/run.ts';
import { toSingleLine } from '../../../platform/text.ts';
import { t } from '../messages.ts';
import { type FocusOutcome, runCommand } from './terminal.ts';

/** The first call waits for the user's consent. */
export const CONSENT_TIMEOUT_MS = 120_000;
/** errAEEventNotPermitted */
const NOT_PERMITTED = '-1743';

/**
 * The script's text is constant, and `input` reaches it as the variable `ccxInput`. The application is named by its
 * bundle id, because its name does not resolve on every Mac.
 */
export function buildAppleScriptCommand(bundleId: string, lines: readonly string[], input: string): string[] {
  const script = [
    'on run argv',
    'set ccxInput to item 1 of argv',
    `tell application id "${bundleId}"`,
    ...lines,
    'end tell',
    'end run',
  ];
  return ['osascript', ...script.flatMap((line) => ['-e', line]), input];
}

/** Runs `lines` unless the application is closed, which any command would start. */
export function queryApplication(
  ctx: Context,
  bundleId: string,
  lines: readonly string[],
  input: string,
): Promise<RunResult> {
  const guardedLines = ['if it is not running then return ""', ...lines, 'return ""'];
  return runCommand(ctx, buildAppleScriptCommand(bundleId, guardedLines, input), CONSENT_TIMEOUT_MS);
}

/** For a script that returns "focused" once it has found and selected the tab. */
export function parseFocusResult({ ok, stdout, stderr }: RunResult): FocusOutcome | undefined {
  if (!ok) return { kind: 'unfocusable', hint: stderr.includes(NOT_PERMITTED) ? t.allowAutomation : undefined };
  return stdout.trim() === 'focused' ? { kind: 'focused' } : undefined;
}

/** One line, with the remedy if macOS denied the Apple event. */
export function describeFailure(stderr: string): string {
  return [toSingleLine(stderr), ...(stderr.includes(NOT_PERMITTED) ? [t.allowAutomation] : [])].join(' ');
}
