import { formatClock } from '../../engine/platform/format.ts';
import { selectJsonFields } from '../../engine/platform/json.ts';
import { defineMessages } from '../../engine/platform/language.ts';
import { readOperationLog } from '../../engine/workflows/history/log.ts';
import { t as history } from '../../engine/workflows/history/messages.ts';
import type { Register } from '../main.ts';
import { addJsonOption } from '../options.ts';
import { type JsonOption, printDiagnostic, printResult } from '../output.ts';
import { formatTable } from '../table.ts';

const t = defineMessages(
  { description: 'list what ccx has changed, newest first', steps: 'also list the steps of each operation' },
  { description: '列出 ccx 做过的更改，最新的在前', steps: '同时列出每个操作的步骤' },
);

export const register: Register = (program, ctx) => {
  addJsonOption(program.command('log').description(t.description))
    .option('--steps', t.steps)
    .action((options: JsonOption & { steps?: boolean }) => {
      const { operations, manifestErrors } = readOperationLog(ctx);
      for (const { cause } of manifestErrors) printDiagnostic(cause);
      const listed = operations.map((operation) => ({
        ...selectJsonFields(operation, 'id', 'kind', 'summary', 'at', 'status', 'undoes', 'undoneBy'),
        partlyApplied: operation.isPartlyApplied,
        steps: operation.steps.map((step) => step.summary),
      }));
      const rows = operations.flatMap(({ id, at, status, isPartlyApplied, summary, steps }) => {
        const statusText = isPartlyApplied ? history.partlyApplied : history.status[status];
        const stepRows = options.steps ? steps.map((step) => ['', '', '', `- ${step.summary}`]) : [];
        return [[id, formatClock(Date.parse(at), ctx.now()), statusText, summary], ...stepRows];
      });
      printResult(options, listed, () => formatTable(rows) || history.noOperations);
    });
};
