import { styleText } from 'node:util';
import type { Environment } from './context.ts';

export type TextStyler = (style: 'bold' | 'gray' | 'red' | 'green' | 'yellow' | 'cyan', text: string) => string;

/** Styles text if `isEnabled` and NO_COLOR is unset. The stream is not checked: the status line writes to a pipe. */
export function createTextStyler(env: Environment, isEnabled: boolean): TextStyler {
  return (style, text) =>
    isEnabled && !env.NO_COLOR && text
      ? styleText(style === 'gray' ? 'dim' : style, text, { validateStream: false })
      : text;
}
