import { Box } from 'ink';
import type { ReactNode } from 'react';
import { getLineWidth, type Line, span } from '../state/text/line.ts';
import { ListRow, TextLine } from './text.tsx';

const COLUMN_GAP = 2;

interface Props {
  readonly headings?: readonly string[];
  readonly items: readonly { readonly cells: readonly Line[] }[];
  readonly selectedIndex: number;
  /** Only `height` items from index `top` are rendered. */
  readonly top: number;
  readonly height: number;
  readonly width: number;
}

export function TableView({ headings, items, selectedIndex, top, height, width }: Props): ReactNode {
  const header = buildHeaderRows(headings);
  const rows = [...header, ...items.slice(top, top + height).map(({ cells }) => cells)];
  const layout = { width, columnWidths: getColumnWidths(rows, width) };
  return rows.map((cells, row) => (
    <TableRow key={row} {...layout} cells={cells} isSelected={top + row - header.length === selectedIndex} />
  ));
}

export interface TableRowProps {
  readonly cells: readonly Line[];
  readonly columnWidths: readonly number[];
  readonly width: number;
  readonly isSelected?: boolean;
}

export function TableRow({ cells, columnWidths, width, isSelected = false }: TableRowProps): ReactNode {
  return (
    <ListRow width={width} gap={COLUMN_GAP} highlight={isSelected && 'selected'}>
      {cells.map((cell, column) => (
        <Box key={column} width={columnWidths[column]} flexShrink={0}>
          {getLineWidth(cell) > 0 && <TextLine line={cell} />}
        </Box>
      ))}
    </ListRow>
  );
}

export function buildHeaderRows(headings: readonly string[] | undefined): Line[][] {
  return headings ? [headings.map((text) => [span(text, 'dim')])] : [];
}

/** Shrinks the widest column until the total fits a row of `rowWidth`, less its padding. */
export function getColumnWidths(rows: readonly (readonly Line[])[], rowWidth: number): number[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => getLineWidth(row[column] ?? []))));
  const totalWidth = widths.reduce((sum, width) => sum + width + COLUMN_GAP, -COLUMN_GAP);
  for (let excess = totalWidth - (rowWidth - 2); excess > 0; excess--) {
    const maxWidth = Math.max(...widths);
    widths[widths.indexOf(maxWidth)] = maxWidth - 1;
  }
  return widths;
}
