import type { Context } from './context.ts';
import { findProgram } from './programs.ts';

const CLIPBOARD_COMMANDS: readonly (readonly [program: string, ...args: string[]])[] = [
  ['pbcopy'],
  ['wl-copy'],
  ['xclip', '-selection', 'clipboard'],
  ['xsel', '-ib'],
  ['clip.exe'],
  ['tmux', 'load-buffer', '-w', '-'],
];

/** Copies `text` to the clipboard. Returns false if no clipboard command succeeds. */
export async function copyText(ctx: Context, text: string): Promise<boolean> {
  // pbcopy corrupts non-ASCII text when it is started with no locale.
  const env = ctx.platform === 'darwin' ? { ...ctx.env, LC_ALL: 'en_US.UTF-8' } : ctx.env;
  for (const [program, ...args] of CLIPBOARD_COMMANDS) {
    if (!findProgram(ctx, program) || (program === 'tmux' && !ctx.env.TMUX)) continue;
    // The X and Wayland tools keep running to serve the selection, and would hold the pipes open.
    const argv = ['sh', '-c', '"$@" >/dev/null 2>&1', 'sh', program, ...args];
    if ((await ctx.run(argv, { env, input: text, timeoutMs: 3000 })).ok) return true;
  }
  return false;
}
