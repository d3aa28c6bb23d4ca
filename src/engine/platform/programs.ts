import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';
import type { Context } from './context.ts';
import { getErrorCode } from './errors.ts';

/** The absolute path of a program on PATH, or else in one of `extraDirectories`. */
export function findProgram(ctx: Context, name: string, extraDirectories: readonly string[] = []): string | undefined {
  const directories = [...(ctx.env.PATH ?? '').split(path.delimiter), ...extraDirectories];
  return directories
    .filter((directory) => path.isAbsolute(directory))
    .map((directory) => path.join(directory, name))
    .find(isExecutable);
}

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

export function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return getErrorCode(error) === 'EPERM';
  }
}
