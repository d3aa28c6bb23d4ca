import type { Context } from './context.ts';
import { toSingleLine } from './text.ts';

const APPLESCRIPT = ['on run argv', 'display notification (item 3 of argv) with title (item 2 of argv)', 'end run'];

/** Returns whether the notifier succeeded. `title` and `body` are passed as arguments, never as script source. */
export async function showNotification(ctx: Context, title: string, body: string): Promise<boolean> {
  // The fixed first value ends osascript's options, and notify-send reads its body as markup with C escapes.
  const argv =
    ctx.platform === 'darwin'
      ? ['osascript', ...APPLESCRIPT.flatMap((line) => ['-e', line]), 'ccx', toSingleLine(title), toSingleLine(body)]
      : [
          'notify-send',
          '--app-name=ccx',
          '--',
          toSingleLine(title),
          escapeMarkup(toSingleLine(body)).replaceAll('\\', '\\\\'),
        ];
  return (await ctx.run(argv, { timeoutMs: 10_000 })).ok;
}

/** Escapes `text` as XML element content. */
export function escapeMarkup(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
