import { planUnlink } from '../../engine/features/links/plan.ts';
import { resolveLinkedSession } from '../../engine/features/links/resolve-session.ts';
import { defineMessages } from '../../engine/platform/language.ts';
import { runMutation } from '../change.ts';
import type { Register } from '../main.ts';
import { t as shared } from '../messages.ts';
import { addMutationOptions, type MutationOptions } from '../options.ts';
import { canPromptUser } from '../prompt.ts';
import { joinQuery } from '../session-selection.ts';

const t = defineMessages(
  {
    description: "end a session's link; both conversations stay",
  },
  {
    description: '停止同步一个会话与它的关联会话；两边的对话都会保留',
  },
);

export const register: Register = (program, ctx) => {
  addMutationOptions(program.command('unlink').description(t.description))
    .argument('[session...]', shared.linkedSession)
    .action(async (words: string[], options: MutationOptions) => {
      const session = resolveLinkedSession(ctx, joinQuery(words));
      await runMutation(ctx, () => planUnlink(ctx, session), { ...options, yes: options.yes || !canPromptUser() });
    });
};
