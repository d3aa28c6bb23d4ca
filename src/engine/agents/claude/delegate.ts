import { readFileSync, statSync } from 'node:fs';
import { UsageError, UserError } from '../../platform/errors.ts';
import { defineMessages } from '../../platform/language.ts';
import type { Delegate, Invocation, Turn } from '../delegate.ts';
import { readImageType } from '../image-type.ts';
import { buildConfinementArguments } from './confinement.ts';
import { readPrintError, readPrintEvents } from './print-events.ts';

const t = defineMessages(
  {
    codexOnly: (flag: string) => `Claude Code does not support ${flag}.`,
    codexOnlyHint: 'Omit the option, or delegate the job to Codex.',
    unsupportedImage: (file: string) =>
      `Claude Code accepts PNG, JPEG, GIF and WebP images of up to 20 MB; ${file} is not one.`,
  },
  {
    codexOnly: (flag) => `Claude Code 没有与 ${flag} 对应的功能。`,
    codexOnlyHint: '请去掉该选项，或将任务交给 Codex。',
    unsupportedImage: (file) => `Claude Code 只接受不超过 20 MB 的 PNG、JPEG、GIF 和 WebP 图片；${file} 不符合。`,
  },
);

const MAX_IMAGE_BYTES = 20 * 1024 * 1024;

export const claudeDelegate: Delegate = {
  hasNativeReview: false,
  check({ profile, local, nativeReview, images }): void {
    const flag = (profile && '--profile') || (local && '--local') || (nativeReview && '--native');
    if (flag) throw new UsageError(t.codexOnly(flag), t.codexOnlyHint);
    const oversizedImage = images.find((file) => statSync(file).size > MAX_IMAGE_BYTES);
    if (oversizedImage) throw new UserError(t.unsupportedImage(oversizedImage));
  },

  buildInvocation(ctx, turn, scope): Invocation {
    const args = [
      ...['--print', '--verbose', '--output-format=stream-json', '--input-format=stream-json'],
      ...buildConfinementArguments(ctx, scope, turn),
      ...(turn.model ? [`--model=${turn.model}`] : []),
      ...(turn.effort ? [`--effort=${turn.effort}`] : []),
      ...(turn.lean ? ['--safe-mode'] : []),
      ...(turn.schema ? [`--json-schema=${JSON.stringify({ ...turn.schema, $schema: undefined })}`] : []),
      ...(turn.continues ? [`--resume=${turn.continues.session}`] : []),
      ...(turn.continues?.fork ? ['--fork-session'] : []),
      ...turn.addDirs.map((directory) => `--add-dir=${directory}`),
    ];
    // With background tasks, a result would not be the end of the turn.
    return { args, input: buildUserMessage(turn), env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' } };
  },

  createReader: readPrintEvents,
  readError: readPrintError,
};

function buildUserMessage({ prompt, images }: Turn): string {
  const imageBlocks = images.map((file) => ({
    type: 'image',
    source: { type: 'base64', media_type: readImageType(file), data: readFileSync(file, 'base64') },
  }));
  const content = [...imageBlocks, { type: 'text', text: prompt }];
  // As typed text, a leading slash would run a command, and an @path in a diff would attach that file.
  return `${JSON.stringify({ type: 'user', client_composed: true, message: { role: 'user', content } })}\n`;
}
