import type { Context } from '../engine/platform/context.ts';

/** Opens the app, or prints the list if there is no interactive terminal. */
export async function openApp(ctx: Context, options: { readonly demo: boolean }): Promise<void> {
  if (process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb') {
    return (await import('../ui/start.ts')).runApp(ctx, options);
  }
  await (await import('./commands/list.ts')).printList(ctx, { all: true, kind: 'interactive' });
}
