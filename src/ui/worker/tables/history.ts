import type { Context } from '../../../engine/platform/context.ts';
import { formatClock } from '../../../engine/platform/format.ts';
import { toSingleLine } from '../../../engine/platform/text.ts';
import { type LoggedOperation, readOperationLog } from '../../../engine/workflows/history/log.ts';
import { t as history } from '../../../engine/workflows/history/messages.ts';
import { buildPlanParagraphs } from '../../state/text/paragraph.ts';
import type { Table, TableItem } from '../queries.ts';
import { createCell, createInvalidItem } from './cells.ts';
import { t } from './messages.ts';

const MAX_OPERATIONS = 500;

export function buildHistoryTable(ctx: Context): Table {
  const { operations, manifestErrors } = readOperationLog(ctx);
  return {
    headings: ['#', t.when, t.status, t.history.operation],
    items: [
      ...operations.slice(0, MAX_OPERATIONS).map((entry) => buildItem(ctx, entry)),
      ...manifestErrors.map((entry) => createInvalidItem(entry, 4)),
    ],
    empty: t.history.empty,
  };
}

function buildItem(
  ctx: Context,
  { id, at, status, summary, steps, undoneBy, isPartlyApplied }: LoggedOperation,
): TableItem {
  const isApplied = status === 'done';
  const undone = undoneBy ? t.history.undoneBy(undoneBy) : history.alreadyUndone(id);
  return {
    key: id,
    title: toSingleLine(summary),
    cells: [
      createCell(id, 'dim'),
      createCell(formatClock(Date.parse(at), ctx.now()), 'dim'),
      createCell(
        isPartlyApplied ? history.partlyApplied : history.status[status],
        isApplied && !isPartlyApplied ? 'success' : 'warning',
      ),
      createCell(summary, isApplied ? undefined : 'dim'),
    ],
    detail: buildPlanParagraphs({ steps: steps.map((step) => step.summary), warnings: isApplied ? [] : [undone] }),
    changes: { rollBackThis: isApplied ? { kind: 'rollback', id } : undone },
  };
}
