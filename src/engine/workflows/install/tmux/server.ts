// The bindings of a tmux server that is already running, which does not read its config again.

import { isSameDirectory } from '../../../core/homes/homes.ts';
import type { Context } from '../../../platform/context.ts';
import { UserError } from '../../../platform/errors.ts';
import { parseBindings } from './config.ts';
import { t } from './messages.ts';

/** Undefined unless a server runs for `ctx.home`. Starts none. */
export async function readServerBindings(ctx: Context): Promise<ReturnType<typeof parseBindings> | undefined> {
  const { ok, stdout } = await ctx.run(['tmux', 'show-environment', '-g', 'HOME']);
  if (!ok || !isSameDirectory(stdout.trim().replace('HOME=', ''), ctx.home)) return undefined;
  return parseBindings((await ctx.run(['tmux', 'list-keys'])).stdout);
}

/** Applies the config `line` to the running server, unless its key is bound there. */
export async function addServerBinding(ctx: Context, line: string): Promise<void> {
  const [binding] = parseBindings(line);
  const bindings = await readServerBindings(ctx);
  if (!bindings || bindings.some(({ table, key }) => table === binding?.table && key === binding.key)) return;
  await runConfigLine(ctx, line.trim());
}

export async function removeServerBindings(ctx: Context): Promise<void> {
  for (const { table, key, isManaged } of (await readServerBindings(ctx)) ?? []) {
    if (isManaged) await runConfigLine(ctx, `unbind-key -T ${table} ${key}`);
  }
}

// `if-shell -F 1` has tmux parse `line` as it parses its config.
async function runConfigLine(ctx: Context, line: string): Promise<void> {
  const { ok, stderr } = await ctx.run(['tmux', 'if-shell', '-F', '1', line]);
  if (!ok) throw new UserError(t.commandFailed(line.split(' ')[0] ?? '', stderr.trim()), t.commandFailedHint);
}
