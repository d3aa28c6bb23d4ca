// The kernel sets a tty's access time when its program reads input, which shows where the user has typed.
import { readdirSync, statSync } from 'node:fs';
import type { Context } from './context.ts';
import { ignoreErrors } from './files.ts';

/** Linux updates the access time at most once in each period of 8 seconds. */
const RESOLUTION_MS = 8000;

/** Epoch milliseconds; 0 if `tty` does not exist. */
export function readLastInputTime(tty: string): number {
  return ignoreErrors(() => statSync(tty).atimeMs) ?? 0;
}

/** False only if `tty` certainly had no input at or after `time`. */
export function mayHaveInputSince(tty: string, time: number): boolean {
  return readLastInputTime(tty) >= Math.floor(time / RESOLUTION_MS) * RESOLUTION_MS;
}

/** The pseudo-terminals that may have had input at or after `time`. */
export function listTtysWithInput(ctx: Context, time: number): string[] {
  const directory = ctx.platform === 'darwin' ? '/dev' : '/dev/pts';
  return (ignoreErrors(() => readdirSync(directory)) ?? [])
    .filter((name) => /^(?:ttys\d{3})$|^\d+$/.test(name))
    .map((name) => `${directory}/${name}`)
    .filter((tty) => mayHaveInputSince(tty, time));
}
