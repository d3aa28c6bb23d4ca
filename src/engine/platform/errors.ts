import { t } from './messages.ts';

/** node:sqlite reports a result code as a number, and better-sqlite3 by name. */
const SQLITE_RESULTS: Readonly<Record<number, string>> = {
  1: 'ERROR',
  5: 'BUSY',
  8: 'READONLY',
  11: 'CORRUPT',
  13: 'FULL',
  14: 'CANTOPEN',
  26: 'NOTADB',
};
const DISK_FULL_CODES = /^(?:ENOSPC|EDQUOT|SQLITE_FULL)/;
const PERMISSION_CODES = /^(?:EACCES|EPERM|EROFS|SQLITE_READONLY|SQLITE_CANTOPEN)/;

/** An error that the user can resolve: a one-line message and a hint. */
export class UserError extends Error {
  override readonly name: string = 'UserError';
  readonly hint: string | undefined;

  constructor(message: string, hint?: string) {
    super(message);
    this.hint = hint;
  }
}

/** Invalid command-line arguments; the exit code is 2. */
export class UsageError extends UserError {
  override readonly name: string = 'UsageError';
}

export interface ErrorDescription {
  readonly cause: string;
  readonly hint: string | undefined;
}

/** Describes any thrown value. Matches `error.name`, since each lazy bundle has a separate copy of the classes. */
export function describeError(error: unknown): ErrorDescription {
  if (!Error.isError(error)) return { cause: String(error), hint: undefined };
  if (isUserError(error)) return { cause: error.message, hint: error.hint };
  return { cause: error.message, hint: getErrorHint(getErrorCode(error)) };
}

/** `describeError`, as one string: the cause, then the hint. */
export function formatErrorText(error: unknown): string {
  const { cause, hint } = describeError(error);
  return hint ? `${cause} ${hint}` : cause;
}

export function isUserError(error: unknown): error is UserError {
  return Error.isError(error) && (error.name === 'UserError' || error.name === 'UsageError');
}

export function getErrorCode(error: unknown): string | undefined {
  const { code, errcode = 0 } = (error ?? {}) as { code?: string; errcode?: number };
  return code === 'ERR_SQLITE_ERROR' ? `SQLITE_${SQLITE_RESULTS[errcode & 0xff] ?? errcode}` : code;
}

/** Whether `error` is a full disk or a denied write. */
export function isUnwritable(error: unknown): boolean {
  return [DISK_FULL_CODES, PERMISSION_CODES].some((codes) => codes.test(getErrorCode(error) ?? ''));
}

function getErrorHint(code = ''): string {
  if (DISK_FULL_CODES.test(code)) return t.freeSpace;
  if (PERMISSION_CODES.test(code)) return t.checkPermissions;
  return t.runDoctor;
}
