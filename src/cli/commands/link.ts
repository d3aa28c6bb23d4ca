import { resolveSession } from '../../engine/core/sessions/resolve.ts';
import { getSyncWarnings } from '../../engine/features/links/hook-status.ts';
import { describeUndeliveredTurns, readLinkState } from '../../engine/features/links/link-state.ts';
import { planLink, requireLink } from '../../engine/features/links/plan.ts';
import { defineMessages } from '../../engine/platform/language.ts';
import { runMutation } from '../change.ts';
import type { Register } from '../main.ts';
import { addMutationOptions, type MutationOptions } from '../options.ts';
import { printDiagnostic, printLine } from '../output.ts';
import { canPromptUser } from '../prompt.ts';
import { reportSelection } from '../session-selection.ts';

const t = defineMessages(
  {
    description: 'keep two sessions in sync',
    first: 'an id, a prefix, a transcript path or words from a title',
    second: 'the same; a session of another agent is preferred',
  },
  {
    description: '让两个会话保持同步',
    first: 'ID、前缀、记录文件路径或标题中的词',
    second: '同上，优先匹配其他智能体的会话',
  },
);

export const register: Register = (program, ctx) => {
  addMutationOptions(program.command('link').description(t.description))
    .argument('<session>', t.first)
    .argument('<partner>', t.second)
    .action(async (first: string, second: string, options: MutationOptions) => {
      const a = reportSelection(resolveSession(ctx, first), first);
      const b = reportSelection(resolveSession(ctx, second, { excludedAgent: a.agent }), second);
      await runMutation(ctx, () => planLink(ctx, a, b), { ...options, yes: options.yes || !canPromptUser() });
      if (options.dryRun) return;
      const state = readLinkState(ctx, requireLink(ctx, a));
      if (!options.json && state.sessions.some(({ undeliveredTurns }) => undeliveredTurns > 0))
        printLine(describeUndeliveredTurns(state));
      for (const warning of await getSyncWarnings(ctx, [a, b])) printDiagnostic(`! ${warning}`);
    });
};
