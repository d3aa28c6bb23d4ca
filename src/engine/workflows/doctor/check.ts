import { describeError } from '../../platform/errors.ts';
import { redact } from '../../platform/redact.ts';
import type { t } from './messages.ts';

export interface Finding {
  readonly status: 'ok' | 'warn' | 'fail';
  readonly detail: string;
  readonly fix?: string;
}

export interface Check extends Finding {
  /** "ccx", or an agent's name. */
  readonly group: string;
  readonly part: Part;
}

type Part = keyof typeof t.parts;

export const ok = (detail: string): Finding => ({ status: 'ok', detail });
export const warn = (detail: string, fix: string): Finding => ({ status: 'warn', detail, fix });
export const fail = (detail: string, fix: string): Finding => ({ status: 'fail', detail, fix });

/** Runs one check. An exception becomes a failed finding, so that the other checks still run. */
export async function runCheck(group: string, part: Part, run: () => Finding | Promise<Finding>): Promise<Check> {
  const finding = await Promise.try(run).catch((error): Finding => {
    const { cause, hint } = describeError(error);
    return { status: 'fail', detail: cause, fix: hint };
  });
  return { group, part, ...finding, detail: redact(finding.detail) };
}

/** The line of `stderr` that is most likely to name the cause. */
export function extractCause(stderr: string): string {
  const lines = stderr.trim().split('\n');
  return lines.find((line) => /error/i.test(line)) ?? lines[0] ?? '';
}
