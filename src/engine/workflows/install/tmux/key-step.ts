import * as z from 'zod/mini';
import { buildFileStep, readExactText, removeStepTempFiles, replaceText } from '../../../core/operations/file-step.ts';
import type { Step, StepKind, StepState } from '../../../core/operations/plan.ts';
import type { Context } from '../../../platform/context.ts';
import { abbreviateHome } from '../../../platform/paths.ts';
import { findManagedLine, insertLine, parseBindings } from './config.ts';
import { t } from './messages.ts';
import { addServerBinding, removeServerBindings } from './server.ts';

const schema = z.object({
  path: z.string(),
  line: z.string(),
  /** Whether the step adds `line`, or removes it. */
  bound: z.boolean(),
  /** ccx created the file, and so deletes it once it is empty. */
  created: z.boolean(),
});

type KeyChange = z.infer<typeof schema>;

/** Changes one line, so that it can be undone after the user has edited the rest of the file. */
export const tmuxKeyKind: StepKind<KeyChange> = {
  name: 'tmux-key',
  schema,
  cleanUp: removeStepTempFiles,
  undo: (ctx, change) =>
    readKeyState(ctx, change) === 'applied' ? [buildKeyStep(ctx, { ...change, bound: !change.bound })] : [],
  readState: readKeyState,
};

export function buildKeyStep(ctx: Context, change: KeyChange): Step {
  const { path: file, line, bound, created } = change;
  const displayPath = abbreviateHome(ctx, file);
  const summary = bound ? t.bind(parseBindings(line)[0]?.key ?? '', displayPath) : t.unbind(displayPath);
  return buildFileStep(tmuxKeyKind, summary, change, async () => {
    const before = readExactText(file);
    const remainder = (before ?? '').replace(findManagedLine(before) ?? '', '');
    const text = bound ? insertLine(remainder, line) : remainder;
    replaceText(file, before, created && !text ? undefined : text, 0o644);
    await (bound ? addServerBinding(ctx, line) : removeServerBindings(ctx));
  });
}

function readKeyState(_ctx: Context, { path: file, bound }: KeyChange): StepState {
  return (findManagedLine(readExactText(file)) !== undefined) === bound ? 'applied' : 'reverted';
}
