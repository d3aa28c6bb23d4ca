import type { Context } from '../../../platform/context.ts';
import { describeError } from '../../../platform/errors.ts';
import { readText } from '../../../platform/files.ts';
import { showNotification } from '../../../platform/notify.ts';
import { getCachePath } from '../../../platform/paths.ts';
import { writePrivateFile } from '../../../platform/write.ts';
import { installUpdate } from './install.ts';
import { t } from './messages.ts';
import { findUpdate } from './source.ts';
import type { AutoMode } from './timer.ts';

/** The periodic check. It is silent when offline, and notifies once per new commit. */
export async function runScheduledCheck(ctx: Context, root: string, mode: AutoMode): Promise<void> {
  const update = await findUpdate(ctx, root).catch(() => undefined);
  if (!update?.available) return;
  const message =
    mode === 'install'
      ? await installUpdate(ctx, root, update).then(
          () => t.updated,
          (error) => describeError(error).cause,
        )
      : t.available(update.source);
  const markerPath = getCachePath(ctx, 'update-told');
  const notificationKey = `${update.latest} ${message === t.updated}`;
  if (readText(markerPath) !== notificationKey && (await showNotification(ctx, 'ccx', message)))
    writePrivateFile(markerPath, notificationKey);
}
