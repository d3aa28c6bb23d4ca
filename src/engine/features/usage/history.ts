import { appendFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { type AccountKey, DEFAULT_ACCOUNT } from '../../agents/agent.ts';
import { buildHome, findHomeByName, isSameDirectory, listAgentHomes } from '../../core/homes/homes.ts';
import type { Context } from '../../platform/context.ts';
import { readText } from '../../platform/files.ts';
import { hashFnv1a } from '../../platform/hash.ts';
import { asNumber, asObject, parseObject } from '../../platform/json.ts';
import { canonicalizePath, getCachePath } from '../../platform/paths.ts';
import { MINUTE } from '../../platform/time.ts';
import { createPrivateDirectory, writePrivateFile } from '../../platform/write.ts';
import { getWindowName, type Observation } from './snapshot.ts';

const MAX_BYTES = 128 * 1024;
const DOWNSAMPLE_INTERVAL_MS = 30 * MINUTE;
const MAX_RETAINED_LINES = 1000;

export interface UsagePoint {
  /** Epoch milliseconds. */
  readonly at: number;
  readonly usedPercent: number;
}

/** Past usage values of one account by window name, oldest first. */
export type History = ReadonlyMap<string, readonly UsagePoint[]>;

export function readUsageHistory(ctx: Context, account: AccountKey): History {
  const history = new Map<string, UsagePoint[]>();
  for (const { at, used } of readLines(getHistoryPath(ctx, account))) {
    for (const [name, percent] of Object.entries(used)) {
      const usedPercent = asNumber(percent);
      if (usedPercent !== undefined) history.getOrInsert(name, []).push({ at, usedPercent });
    }
  }
  return history;
}

export function appendHistory(ctx: Context, observation: Observation): void {
  if (observation.account === undefined || observation.windows.length === 0) return;
  const file = getHistoryPath(ctx, observation);
  const used = Object.fromEntries(observation.windows.map((quota) => [getWindowName(quota), quota.usedPercent]));
  createPrivateDirectory(path.dirname(file));
  appendFileSync(file, `${JSON.stringify({ at: observation.readAt, used })}\n`, { mode: 0o600 });
  if (statSync(file).size > MAX_BYTES) downsampleHistory(file);
}

// The status line adds a line per reply, so age alone would not bound the file.
function downsampleHistory(file: string): void {
  const lastLineByInterval = new Map(
    readLines(file).map((line) => [Math.floor(line.at / DOWNSAMPLE_INTERVAL_MS), line]),
  );
  const retainedLines = [...lastLineByInterval.values()].slice(-MAX_RETAINED_LINES);
  writePrivateFile(file, retainedLines.map((line) => `${JSON.stringify(line)}\n`).join(''));
}

function readLines(file: string): { at: number; used: object }[] {
  return (readText(file) ?? '')
    .split('\n')
    .flatMap((line) => {
      const { at, used } = (line && parseObject(line)) || {};
      return typeof at === 'number' ? { at, used: asObject(used) } : [];
    })
    .sort((a, b) => a.at - b.at);
}

export function findHomeDirectory(ctx: Context, { agent, account }: AccountKey): string | undefined {
  const home = findHomeByName(listAgentHomes(ctx, agent), account);
  return home && canonicalizePath(home.dir);
}

// Named after the config directory, since an account's name can pass to another login.
function getHistoryPath(ctx: Context, { agent, account = '' }: AccountKey): string {
  const directory = findHomeDirectory(ctx, { agent, account });
  const conventional =
    buildHome(ctx, agent, account, undefined).dir + (account === DEFAULT_ACCOUNT ? '' : `-${account}`);
  const key = !directory || isSameDirectory(directory, conventional) ? account : `#${hashFnv1a(directory)}`;
  return getCachePath(ctx, 'usage', 'history', `${agent}-${encodeURIComponent(key)}.jsonl`);
}
