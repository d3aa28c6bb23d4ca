import { toSingleLine } from '../engine/platform/text.ts';
import { getDisplayWidth } from '../engine/platform/width.ts';

interface Cell {
  readonly text: string;
  readonly width: number;
}

/** Rows as aligned columns, by display width. The last column is not padded. */
export function formatTable(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  // A long list repeats most of its cells.
  const cellCache = new Map<string, Cell>();
  const measureCell = (rawText: string, column: number, row: readonly string[]): Cell => {
    if (column === row.length - 1) return { text: toSingleLine(rawText), width: Number.POSITIVE_INFINITY };
    let cell = cellCache.get(rawText);
    if (!cell) {
      const text = toSingleLine(rawText);
      cell = { text, width: getDisplayWidth(text) };
      cellCache.set(rawText, cell);
    }
    widths[column] = Math.max(widths[column] ?? 0, cell.width);
    return cell;
  };
  const appendCell = (line: string, { text, width }: Cell, column: number): string =>
    line + text + ' '.repeat(Math.max(0, (widths[column] ?? 0) + 2 - width));
  const cells = rows.map((row) => row.map(measureCell));
  return cells.map((row) => row.reduce(appendCell, '').trimEnd()).join('\n');
}
