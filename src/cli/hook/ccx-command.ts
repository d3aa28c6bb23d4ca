import type { CcxCommand } from '../../engine/agents/hook.ts';
import { cleanText } from '../../engine/core/digest/markup.ts';
import { assertNoUnfinishedOperation } from '../../engine/core/operations/assert-finished.ts';
import type { SessionKey } from '../../engine/features/links/link.ts';
import type { Context } from '../../engine/platform/context.ts';
import { formatErrorText, UserError } from '../../engine/platform/errors.ts';
import { getSelfCommand } from '../../engine/platform/install.ts';
import { defineMessages } from '../../engine/platform/language.ts';
import { getHandoffTarget } from '../../engine/workflows/handoff/target.ts';

const t = defineMessages(
  {
    unknownFlag: (flag: string, supported: string) =>
      `${flag} is not an option here; the options are ${supported}. Put -- before text that starts with one.`,
  },
  {
    unknownFlag: (flag, supported) =>
      `${flag} 不是这里的选项；可用的选项有 ${supported}。文本以选项开头时，请在它前面加上 --。`,
  },
);

const FLAGS = ['--new', '--full', '--go', '--app', '--no-open', '--dry-run', '--note'];
/** Within the hook's own timeout, after which the prompt would go to the model. */
const TIMEOUT_MS = 25_000;

/** Runs the ccx command that a prompt stands for, and returns what it printed. Never rejects. */
export async function runCcxCommand(ctx: Context, session: SessionKey, command: CcxCommand): Promise<string> {
  try {
    const words = command.name === 'unlink' ? ['unlink'] : buildHandoffArguments(ctx, session, command.argument);
    await assertNoUnfinishedOperation(ctx);
    const { stdout, stderr } = await ctx.run([...getSelfCommand(), ...words, session.id], {
      cwd: ctx.cwd,
      timeoutMs: TIMEOUT_MS,
    });
    return cleanText(`${stdout}${stderr}`.trim());
  } catch (error) {
    return cleanText(`ccx: ${formatErrorText(error)}`);
  }
}

/** Leading flags are options, up to a `--`. The rest is the prompt, or after `--note` a note. */
function buildHandoffArguments(ctx: Context, session: SessionKey, argument: string): string[] {
  const [leading = '', flagText = ''] = /^((?:--[a-z][a-z-]*(?:\s+|$))*)(?:--(?:\s+|$))?/.exec(argument) ?? [];
  const flags = flagText.split(/\s+/).filter(Boolean);
  const unknown = flags.find((flag) => !FLAGS.includes(flag));
  if (unknown) throw new UserError(t.unknownFlag(unknown, FLAGS.join(', ')));
  const text = argument.slice(leading.length);
  return [
    'to',
    getHandoffTarget(ctx, session),
    '--from-hook',
    ...flags.filter((flag) => flag !== '--note'),
    ...(text ? [`${flags.includes('--note') ? '--note' : '--prompt'}=${text}`] : []),
  ];
}
