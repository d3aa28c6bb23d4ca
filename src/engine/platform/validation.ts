// Turns a zod issue into one sentence that names the field, the expected value and the received one.
import type * as z from 'zod/mini';
import { defineMessages } from './language.ts';

type Issue = z.core.$ZodIssue;

/** A longer string may be a secret. Loading the redaction patterns here would slow the status line. */
const MAX_QUOTED_LENGTH = 16;

const t = defineMessages(
  {
    mismatch: (field: string, expected: string, received: string) => `${field} must be ${expected}, got ${received}`,
    root: 'the content',
    nothing: 'nothing',
    string: 'a string',
    number: 'a number',
    int: 'an integer',
    boolean: 'true or false',
    array: 'an array',
    object: 'an object',
    stringOfLength: (length: number) => `a string of length ${length}`,
    arrayOfLength: (length: number) => `an array of length ${length}`,
    oneOf: (choices: string) => `one of ${choices}`,
    or: (choices: readonly string[]) => choices.join(' or '),
    atLeast: (bound: string) => `at least ${bound}`,
    atMost: (bound: string) => `at most ${bound}`,
    ofLength: (range: string) => `of length ${range}`,
    inFormat: (format: string) => `in the format ${format}`,
    valid: 'valid',
  },
  {
    mismatch: (field, expected, received) => `${field} 必须是${expected}，实际为：${received}`,
    root: '内容',
    nothing: '无',
    string: '字符串',
    number: '数字',
    int: '整数',
    boolean: ' true 或 false',
    array: '数组',
    object: '对象',
    stringOfLength: (length) => `长度为 ${length} 的字符串`,
    arrayOfLength: (length) => `长度为 ${length} 的数组`,
    oneOf: (choices) => ` ${choices} 之一`,
    or: (choices) => choices.join('或'),
    atLeast: (bound) => `至少 ${bound}`,
    atMost: (bound) => `至多 ${bound}`,
    ofLength: (range) => `长度${range}`,
    inFormat: (format) => ` ${format} 格式`,
    valid: '有效值',
  },
);

/** Describes the first of `issues`, which parsing `input` produced. `basePath` is where `input` is in its file. */
export function describeIssues(
  issues: readonly Issue[],
  input: unknown,
  basePath: readonly PropertyKey[] = [],
): string {
  const [issue] = issues;
  const path = issue?.path ?? [];
  const received = path.reduce((value, key) => (value as Record<PropertyKey, unknown> | undefined)?.[key], input);
  const fullPath = [...basePath, ...path];
  // The alternative of a union that failed inside the value has the value's type, so its issue is the precise one.
  const nested = issue?.code === 'invalid_union' && issue.errors.find(([first]) => first?.path.length);
  if (nested) return describeIssues(nested, received, fullPath);
  return describeMismatch(fullPath, describeExpected(issue), received);
}

export function describeMismatch(path: readonly PropertyKey[], expected: string, received: unknown): string {
  const segments = path.map((key) =>
    typeof key === 'string' && /^[\w-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`,
  );
  return t.mismatch(segments.join('').replace(/^\./, '') || t.root, expected, formatValue(received));
}

function describeExpected(issue: Issue | undefined): string {
  switch (issue?.code) {
    case 'invalid_type':
      return describeType(issue.expected);
    case 'invalid_value':
      return t.oneOf(issue.values.map((value) => JSON.stringify(value)).join(', '));
    case 'invalid_union':
      return t.or([...new Set(issue.errors.map(([first]) => describeExpected(first)))]) || t.valid;
    case 'too_small':
    case 'too_big': {
      const range = issue.code === 'too_small' ? t.atLeast(`${issue.minimum}`) : t.atMost(`${issue.maximum}`);
      return issue.origin === 'array' || issue.origin === 'string' ? t.ofLength(range) : range;
    }
    case 'invalid_format':
      return t.inFormat(issue.pattern ?? issue.format);
    default:
      return t.valid;
  }
}

function describeType(type: string): string {
  const { string, number, int, boolean, array, object } = t;
  const names: Record<string, string> = { string, number, int, boolean, array, object, tuple: array, record: object };
  return names[type] ?? type;
}

/** A container or a long string is named by its type, since either may hold a secret. */
function formatValue(value: unknown): string {
  if (value === undefined) return t.nothing;
  if (Array.isArray(value)) return t.arrayOfLength(value.length);
  if (typeof value === 'object' && value !== null) return t.object;
  if (typeof value !== 'string') return String(value);
  return value.length > MAX_QUOTED_LENGTH ? t.stringOfLength(value.length) : JSON.stringify(value);
}
