// When each session was last viewed: the modification time of an empty file, so that writers need no lock.
import { statSync, utimesSync } from 'node:fs';
import type { Context } from '../../platform/context.ts';
import { ignoreErrors, tryListDirectory } from '../../platform/files.ts';
import { getCachePath } from '../../platform/paths.ts';
import { writePrivateFile } from '../../platform/write.ts';
import type { Session } from './session.ts';

/** The time of the first listing. Everything before it counts as viewed. */
const BASELINE_NAME = 'since';

/** Records that the user has seen `session` as it is now. Never throws. */
export function markViewed(ctx: Context, session: Pick<Session, 'agent' | 'id'>): void {
  writeViewTime(ctx, getFileName(session));
}

export function getViewedDirectory(ctx: Context): string {
  return getCachePath(ctx, 'viewed');
}

/** Whether the agent has written in a session since the user last viewed or prompted it. */
export function createUnreadLookup(ctx: Context): (session: Session) => boolean {
  const directory = getViewedDirectory(ctx);
  const readViewTime = (name: string): number | undefined =>
    ignoreErrors(() => Math.round(statSync(`${directory}/${name}`).mtimeMs));
  let since: number | undefined;
  let names: ReadonlySet<string> | undefined;
  return (session) => {
    since ??= readViewTime(BASELINE_NAME) ?? writeViewTime(ctx, BASELINE_NAME);
    if (session.updatedAt <= since || session.endsWithUser || session.archived || session.kind !== 'interactive')
      return false;
    names ??= new Set(tryListDirectory(directory).map(({ name }) => name));
    const name = getFileName(session);
    return !names.has(name) || session.updatedAt > (readViewTime(name) ?? 0);
  };
}

function writeViewTime(ctx: Context, name: string): number {
  const file = `${getViewedDirectory(ctx)}/${name}`;
  const now = ctx.now();
  ignoreErrors(() => {
    writePrivateFile(file, '');
    utimesSync(file, now / 1000, now / 1000);
  });
  return now;
}

function getFileName({ agent, id }: Pick<Session, 'agent' | 'id'>): string {
  return `${agent}-${encodeURIComponent(id)}`;
}
