import type Sqlite from 'better-sqlite3';
import { getErrorCode, UserError } from './errors.ts';
import { t } from './messages.ts';

export type Database = Sqlite.Database & Disposable;

/** Opens a database, loading the native module on first use. */
export function openDatabase(file: string, options: Sqlite.Options = {}): Database {
  try {
    const database = new (require('better-sqlite3') as typeof Sqlite)(file, options);
    return Object.assign(database, { [Symbol.dispose]: () => void database.close() });
  } catch (error) {
    if (!/^(?:MODULE_NOT_FOUND|ERR_DLOPEN_FAILED)$/.test(getErrorCode(error) ?? '')) throw error;
    throw new UserError(t.sqliteUnavailable((error as Error).message.split('\n')[0] ?? ''), t.reinstall);
  }
}
