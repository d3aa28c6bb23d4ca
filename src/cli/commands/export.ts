import { Option } from 'commander';
import { readSession } from '../../engine/core/sessions/read.ts';
import { resolveSession } from '../../engine/core/sessions/resolve.ts';
import { exportSession } from '../../engine/workflows/handoff/transfer/export.ts';
import { t } from '../handoff/messages.ts';
import type { Register } from '../main.ts';
import { printJson } from '../output.ts';
import { printFullSession } from '../print-session.ts';
import { joinQuery, reportSelection } from '../session-selection.ts';

export const register: Register = (program, ctx) => {
  program
    .command('export')
    .description(t.export)
    .argument('[session...]', t.session)
    .addOption(new Option('--markdown', t.markdown).conflicts('json'))
    .option('--json', t.bundle)
    .option('--latest', t.latest)
    .action(async (words: string[], flags: { markdown?: boolean; latest?: boolean }) => {
      const query = joinQuery(words);
      const session = reportSelection(resolveSession(ctx, query, flags), query);
      if (flags.markdown) await printFullSession(session, readSession(session));
      else printJson(await exportSession(ctx, session));
    });
};
