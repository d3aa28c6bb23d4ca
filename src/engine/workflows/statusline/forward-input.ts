import { realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { defineMessages } from '../../platform/language.ts';
import { expandTilde } from '../../platform/paths.ts';
import { writePrivateFile } from '../../platform/write.ts';

const t = defineMessages(
  { notAFile: (file: string) => `${file} is not a plain file, so the status line's input is not copied to it.` },
  { notAFile: (file) => `${file} 不是普通文件，因此未写入状态栏的输入。` },
);

const WRAPPED_VARIABLE = 'CCX_STATUSLINE_WRAPPED';
const WRAPPED_TIMEOUT_MS = 4000;

/** What the user's own status line command prints for the same input, including ANSI colours. */
export async function runWrapped(ctx: Context, command: string, input: string): Promise<string> {
  // A wrapped command may itself call ccx statusline.
  if (ctx.env[WRAPPED_VARIABLE]) return '';
  const env = { ...ctx.env, [WRAPPED_VARIABLE]: '1' };
  const { stdout } = await ctx.run(['/bin/sh', '-c', command], { env, input, timeoutMs: WRAPPED_TIMEOUT_MS });
  return stdout.trimEnd();
}

/** Replaces `file` with `input` atomically, so that a reader never sees a partial write. */
export function teeInput(ctx: Context, file: string, input: string): void {
  const target = path.resolve(ctx.cwd, expandTilde(ctx, file));
  const stats = statSync(target, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw new UserError(t.notAFile(target));
  writePrivateFile(stats ? realpathSync(target) : target, input, { mode: stats ? stats.mode & 0o777 : 0o600 });
}
