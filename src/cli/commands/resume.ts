import { Option } from 'commander';
import { resolveSession } from '../../engine/core/sessions/resolve.ts';
import { type GoToFlags, printGoToResult, tryFocus } from '../handoff/go-to.ts';
import { t } from '../handoff/messages.ts';
import type { Register } from '../main.ts';
import { addMutationOptions } from '../options.ts';
import { joinQuery, reportSelection } from '../session-selection.ts';

export const register: Register = (program, ctx) => {
  const command = program
    .command('resume')
    .description(t.resume)
    .argument('[session...]', t.session)
    .addOption(new Option('--here', t.hereIfClosed).conflicts('json'));
  addMutationOptions(command).action(async (words: string[], flags: GoToFlags) => {
    const query = joinQuery(words);
    const session = reportSelection(resolveSession(ctx, query), query);
    const result =
      (await tryFocus(ctx, session, flags)) ??
      (await (await import('../handoff/switch.ts')).resumeSession(ctx, session, flags));
    await printGoToResult(ctx, result, flags);
    await result.finish?.();
  });
};
