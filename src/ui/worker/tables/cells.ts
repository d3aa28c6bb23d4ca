import type { ErrorDescription } from '../../../engine/platform/errors.ts';
import { toSingleLine } from '../../../engine/platform/text.ts';
import type { Style } from '../../state/text/line.ts';
import { type Line, span } from '../../state/text/line.ts';
import type { Paragraph } from '../../state/text/paragraph.ts';
import type { TableItem } from '../queries.ts';
import { t } from './messages.ts';

export function createCell(text: string | undefined, style?: Style): Line {
  return [span(toSingleLine(text ?? ''), style)];
}

/** `name`, with a symbol if `current`. */
export function createOptionCell(name: string, current: boolean): Line {
  return [span(current ? '● ' : '  ', 'success'), ...createCell(name, current ? 'bold' : undefined)];
}

/** One labeled paragraph per field, omitting those with no text. */
export function buildFields(
  list: readonly (readonly [label: string, text: string | undefined, style?: Style])[],
): Paragraph[] {
  return list.flatMap(([label, text, style]) => (text ? [{ label: span(label, 'dim'), text, style }] : []));
}

/** A row for a record that cannot be read, with its cause in the last of `columns`. */
export function createInvalidItem({ cause, hint = '' }: ErrorDescription, columns: number): TableItem {
  const cells = Array.from({ length: columns }, (_, column) =>
    createCell(column === columns - 1 ? cause : '', 'error'),
  );
  return {
    key: cause,
    title: t.unreadable,
    cells,
    detail: [{ text: cause, style: 'error' }, { text: hint }],
    changes: {},
  };
}
