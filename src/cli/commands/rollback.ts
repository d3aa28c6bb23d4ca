import { defineMessages } from '../../engine/platform/language.ts';
import { planRollback } from '../../engine/workflows/history/rollback.ts';
import type { Register } from '../main.ts';
import { addMutationOptions, type MutationOptions } from '../options.ts';
import { changeWithCodexStopped } from '../stop-codex.ts';

const t = defineMessages(
  {
    description: 'undo an operation, keeping all work done since',
    id: 'from ccx log; by default the newest that has not been undone',
  },
  { description: '撤销一个操作，并保留此后的所有工作', id: '见 ccx log；默认为最新一个尚未撤销的操作' },
);

export const register: Register = (program, ctx) => {
  addMutationOptions(program.command('rollback').description(t.description))
    .argument('[id]', t.id)
    .action(async (id: string | undefined, options: MutationOptions) => {
      await changeWithCodexStopped(ctx, (confirmedPlan) => planRollback(ctx, id, confirmedPlan), options);
    });
};
