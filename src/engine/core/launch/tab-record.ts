// ccx-cache/tabs/ID.tab has one NAME=value line for each fact about a tab that ccx opened. ccx and the tab's script both append.
import { appendFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { Context } from '../../platform/context.ts';
import { listDirectory, readText, statFile } from '../../platform/files.ts';
import { getCachePath } from '../../platform/paths.ts';
import type { ProcessTree } from '../../platform/process-tree.ts';
import { writePrivateFile } from '../../platform/write.ts';
import type { Launch } from './launch.ts';

export interface TabFiles {
  readonly record: string;
  /** The script renames itself to `claimedScript` when it starts. ccx cancels it by deleting it first. */
  readonly script: string;
  /** Deleted just before the agent starts, which is after the user's profile has been read. */
  readonly claimedScript: string;
}

export interface RunningTab {
  /** The script's process. */
  readonly pid: number;
  readonly agent: string | undefined;
  readonly sessionId: string | undefined;
  readonly tabId: string | undefined;
}

/** After this time, a script that has not started its agent is not expected to. */
const STARTUP_TIMEOUT_MS = 300_000;
/** File times come from a coarse clock. */
const CLOCK_TOLERANCE_MS = 1000;

export function createTabRecord(ctx: Context, { session }: Launch): TabFiles {
  const files = getTabFiles(getCachePath(ctx, 'tabs', crypto.randomUUID()));
  writePrivateFile(files.record, session ? `agent=${session.agent}\nsessionId=${session.id}\n` : '');
  return files;
}

/** `output` is what the terminal's open command printed. */
export function recordTabId({ record }: TabFiles, output: string): void {
  if (/^[\w-]+$/.test(output.trim())) appendFileSync(record, `tabId=${output.trim()}\n`, { mode: 0o600 });
}

/** The tabs whose agent is running or about to. */
export function listRunningTabs(ctx: Context, tree: ProcessTree): RunningTab[] {
  return listTabs(ctx).flatMap((files) => readRunningTab(files, tree) ?? []);
}

/** Deletes the files of the tabs that have closed or never started. */
export function pruneTabs(ctx: Context, tree: ProcessTree): void {
  for (const files of listTabs(ctx)) {
    const isPending = [files.record, files.script].some((file) => getAge(file) < STARTUP_TIMEOUT_MS);
    if (!isPending && !readRunningTab(files, tree)) deleteTabFiles(files);
  }
}

export function deleteTabFiles(files: TabFiles): void {
  for (const file of Object.values(files)) rmSync(file, { force: true });
}

function readRunningTab(files: TabFiles, tree: ProcessTree): RunningTab | undefined {
  const lines = (readText(files.record) ?? '').matchAll(/^(\w+)=(.*)$/gm);
  const { pid, agent, sessionId, tabId, exitCode } = Object.fromEntries(lines.map(([, name, value]) => [name, value]));
  const entry = tree.get(Number(pid));
  // A process that started after the record was written has reused the pid.
  if (!entry || Date.now() - entry.startedAt < getAge(files.record) - CLOCK_TOLERANCE_MS) return undefined;
  const isStalled = statFile(files.claimedScript) && getAge(files.record) > STARTUP_TIMEOUT_MS;
  return exitCode || isStalled ? undefined : { pid: entry.pid, agent, sessionId, tabId };
}

function listTabs(ctx: Context): TabFiles[] {
  const directory = getCachePath(ctx, 'tabs');
  const ids = new Set(listDirectory(directory).map(({ name }) => name.split('.')[0] ?? ''));
  return [...ids].filter(Boolean).map((id) => getTabFiles(path.join(directory, id)));
}

function getTabFiles(prefix: string): TabFiles {
  return { record: `${prefix}.tab`, script: `${prefix}.sh`, claimedScript: `${prefix}.claimed.sh` };
}

function getAge(file: string): number {
  return Date.now() - (statFile(file)?.mtimeMs ?? 0);
}
