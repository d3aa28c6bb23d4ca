import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { readSettings, setting } from '../../platform/config.ts';
import type { Context } from '../../platform/context.ts';
import { ignoreErrors } from '../../platform/files.ts';
import { expandTilde, getCcxHome } from '../../platform/paths.ts';
import { redact } from '../../platform/redact.ts';
import { truncateText } from '../../platform/text.ts';
import { createPrivateDirectory } from '../../platform/write.ts';

const MAX_TEXT_LENGTH = 4000;

export type Trace = (direction: 'to-runtime' | 'from-runtime', message: object) => void;

export function readComputerUseSettings(ctx: Context): { readonly trace: string | undefined } {
  return readSettings(ctx, 'computer_use', { trace: setting.text() });
}

/** Appends the runtime's traffic to the configured file, if there is one, without secrets or screenshots. */
export function openTrace(ctx: Context): Trace {
  const configuredPath = ctx.env.CCX_COMPUTER_TRACE || readComputerUseSettings(ctx).trace;
  if (!configuredPath) return () => {};
  const file = path.resolve(getCcxHome(ctx), expandTilde(ctx, configuredPath));
  createPrivateDirectory(path.dirname(file));
  // A file that cannot be written is reported now, by the call that starts the runtime.
  appendFileSync(file, '', { mode: 0o600 });
  return (direction, message) => {
    const line = JSON.stringify({ at: new Date(ctx.now()).toISOString(), direction, message }, truncateValue);
    // A full disk must not interrupt a tool call.
    ignoreErrors(() => appendFileSync(file, `${line}\n`, { mode: 0o600 }));
  };
}

function truncateValue(key: string, value: unknown): unknown {
  if (typeof value !== 'string') return value;
  return key === 'data' || key === 'blob'
    ? `[${value.length} characters]`
    : truncateText(redact(value), MAX_TEXT_LENGTH);
}
