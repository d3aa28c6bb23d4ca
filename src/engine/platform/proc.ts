// Linux's /proc. Other users' processes are unreadable, and any process may exit, so a failed read returns an empty result.
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { ignoreErrors } from './files.ts';

export function hasProc(): boolean {
  return existsSync('/proc/self/stat');
}

export function listProcessIds(): string[] {
  return listEntryNames('/proc').filter((name) => /^\d+$/.test(name));
}

export function listFileDescriptors(pid: string): string[] {
  return listEntryNames(`/proc/${pid}/fd`);
}

export function readProc(file: string): string {
  return ignoreErrors(() => readFileSync(`/proc/${file}`, 'utf8')) ?? '';
}

export function readProcLink(link: string): string {
  return ignoreErrors(() => readlinkSync(`/proc/${link}`)) ?? '';
}

function listEntryNames(directory: string): string[] {
  return ignoreErrors(() => readdirSync(directory)) ?? [];
}
