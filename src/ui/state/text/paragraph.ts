import { sanitize } from '../../../engine/platform/text.ts';
import type { Style } from './line.ts';
import { fitLine, type Line, type Span, span, truncateLine } from './line.ts';
import { getTextWidth } from './unicode.ts';

/** Untrusted text with a hanging label. */
export interface Paragraph {
  readonly label?: Span;
  readonly text: string;
  readonly style?: Style;
}

/** Sanitizes a paragraph and wraps it to `width` columns, of which the first `indent` contain its label. */
export function layOutParagraph({ label, text, style }: Paragraph, width: number, indent: number): Line[] {
  return wrapText(text, width - indent).map((row, index) => [
    ...fitLine(index === 0 && label ? truncateLine([label], indent - 1) : [], indent),
    span(row, style),
  ]);
}

export function wrapText(text: string, width: number): string[] {
  return sanitize(text)
    .replaceAll('\t', '    ')
    .split('\n')
    .flatMap((row) => (row.length <= width && getTextWidth(row) <= width ? row : wrapRow(row, Math.max(2, width))));
}

function wrapRow(row: string, width: number): string[] {
  const wrapAnsi = (require('wrap-ansi') as typeof import('wrap-ansi')).default;
  const lead = /^ *(?:[-*>+] |\d+\. )?/.exec(row)?.[0].slice(0, width >> 1) ?? '';
  // Chinese has no spaces to break at, and may break anywhere.
  const wordWrap = !/[\u3400-\u9fff]{4}/.test(row);
  return wrapAnsi(row.slice(lead.length), width - lead.length, { hard: true, wordWrap })
    .split('\n')
    .map((part, index) => (index ? ' '.repeat(lead.length) : lead) + part);
}

/** Warnings come first, so that truncating a long plan does not hide them. */
export function buildPlanParagraphs(plan: {
  readonly steps: readonly string[];
  readonly warnings: readonly string[];
}): Paragraph[] {
  return [
    ...plan.warnings.map((text): Paragraph => ({ label: span('!', 'warning'), text, style: 'warning' })),
    ...plan.steps.map((text) => ({ label: span('•', 'dim'), text })),
  ];
}
