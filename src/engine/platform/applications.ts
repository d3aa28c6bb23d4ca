import { userInfo } from 'node:os';
import path from 'node:path';
import type { Context } from './context.ts';
import { isExistingDirectory } from './files.ts';

/** The macOS application directories. `/Applications` is included only if `ctx.home` is the user's real home. */
export function listApplicationDirectories(ctx: Context): string[] {
  const isRealHome = ctx.platform === 'darwin' && userInfo().homedir === ctx.home;
  return [...(isRealHome ? ['/Applications'] : []), path.join(ctx.home, 'Applications')];
}

export function findApplication(ctx: Context, name: string): string | undefined {
  return listApplicationDirectories(ctx)
    .map((directory) => path.join(directory, name))
    .find(isExistingDirectory);
}
