import type { AgentHome } from '../../agents/agent.ts';
import { type AccountKey, findByAccount } from '../../agents/agent.ts';
import { findAgentProgram } from '../../agents/program.ts';
import { listAccountHomes } from '../../core/homes/homes.ts';
import { getCachedLogin } from '../../core/homes/login.ts';
import type { Context } from '../../platform/context.ts';
import { isExistingDirectory, tryReadObject } from '../../platform/files.ts';
import { asNumber, asObject, asString } from '../../platform/json.ts';
import { getCachePath } from '../../platform/paths.ts';
import { MINUTE } from '../../platform/time.ts';
import { writePrivateFile } from '../../platform/write.ts';
import type { UsageSettings } from './settings.ts';
import type { UsageSnapshot } from './snapshot.ts';

const MAX_BACKOFF_MINUTES = 120;

/** A poll target: an agent on one account, or a third-party command. */
export interface Poll {
  /** "claude/work", or the command's name. */
  readonly key: string;
  readonly home?: AgentHome;
}

export interface PollState {
  /** Epoch milliseconds. */
  readonly askedAt: number;
  /** Consecutive failures. A pending attempt counts, so that a killed ccx does not retry immediately. */
  readonly failures: number;
  readonly problem?: string;
}

/** The polls that are due. An account with recent data in `snapshots` is skipped. */
export function listDuePolls(ctx: Context, settings: UsageSettings, snapshots: readonly UsageSnapshot[]): Poll[] {
  const states = readPollStates(ctx);
  const isDue = ({ key }: Poll): boolean => {
    const state = states.get(key);
    return !state || ctx.now() >= getNextPollTime(state, settings) || ctx.now() < state.askedAt - MINUTE;
  };
  const isRecent = (home: AgentHome): boolean =>
    ctx.now() - (findByAccount(snapshots, home)?.readAt ?? 0) < settings.poll_minutes * MINUTE;
  const canPoll = (home: AgentHome): boolean =>
    isExistingDirectory(home.dir) &&
    findAgentProgram(ctx, home.agent) !== undefined &&
    getCachedLogin(ctx, home).signedIn !== false;
  const homes = settings.ask_agents ? listAccountHomes(ctx, 'usage') : [];
  const accounts = homes.map((home) => ({ key: getPollKey(home), home }));
  return [
    ...accounts.filter((poll) => isDue(poll) && !isRecent(poll.home) && canPoll(poll.home)),
    ...[...new Set(settings.tool_commands)].map((key) => ({ key })).filter(isDue),
  ];
}

export function getPollKey({ agent, account }: AccountKey): string {
  return `${agent}/${account}`;
}

/** The interval doubles with each failure, whatever delay the vendor names: it is often zero. */
export function getNextPollTime({ askedAt, failures }: PollState, { poll_minutes }: UsageSettings): number {
  return askedAt + Math.max(poll_minutes, Math.min(poll_minutes * 2 ** failures, MAX_BACKOFF_MINUTES)) * MINUTE;
}

/** The last attempt of each poll, by key. */
export function readPollStates(ctx: Context): Map<string, PollState> {
  const stored = Object.entries(tryReadObject(getStatePath(ctx)));
  return new Map(
    stored.map(([key, value]) => {
      const { askedAt, failures, problem } = asObject(value);
      return [key, { askedAt: asNumber(askedAt) ?? 0, failures: asNumber(failures) ?? 0, problem: asString(problem) }];
    }),
  );
}

/** The caller holds the poll lock. */
export function savePollState(ctx: Context, key: string, state: PollState): void {
  writePrivateFile(getStatePath(ctx), JSON.stringify(Object.fromEntries(readPollStates(ctx).set(key, state))));
}

function getStatePath(ctx: Context): string {
  return getCachePath(ctx, 'usage', 'polls.json');
}
