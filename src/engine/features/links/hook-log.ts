import type { AgentId } from '../../agents/agent.ts';
import type { Context } from '../../platform/context.ts';
import { statFile, tryReadJson } from '../../platform/files.ts';
import { asArray } from '../../platform/json.ts';
import { getCachePath } from '../../platform/paths.ts';
import { tryWriteFile } from '../../platform/write.ts';

/**
 * The session id with which doctor probes a hook. The response is `{"systemMessage": "ccx <version>"}`, and is not
 * logged.
 */
export const PROBE_SESSION = 'ccx-doctor';

const MAX_FAILURES = 20;

export interface HookFailure {
  /** Epoch milliseconds. */
  readonly at: number;
  readonly session?: string;
  /** One redacted line. */
  readonly cause: string;
  readonly hint?: string;
}

export interface HookLog {
  /** When the agent last ran the hook, in epoch milliseconds, in a linked session or not. */
  readonly lastRun: number | undefined;
  /** Newest first. */
  readonly failures: readonly HookFailure[];
}

export function readHookLog(ctx: Context, agent: AgentId): HookLog {
  return {
    lastRun: statFile(getLastRunFile(ctx, agent))?.mtimeMs,
    failures: asArray(tryReadJson(getFailuresFile(ctx, agent))) as HookFailure[],
  };
}

export function recordRun(ctx: Context, agent: AgentId): void {
  tryWriteFile(getLastRunFile(ctx, agent), '');
}

/** Returns whether it differs from the failure before it. */
export function recordFailure(ctx: Context, agent: AgentId, failure: HookFailure): boolean {
  const { failures } = readHookLog(ctx, agent);
  const others = failures.filter(({ cause, session }) => cause !== failure.cause || session !== failure.session);
  tryWriteFile(getFailuresFile(ctx, agent), JSON.stringify([failure, ...others].slice(0, MAX_FAILURES)));
  return others.length === failures.length;
}

function getLastRunFile(ctx: Context, agent: AgentId): string {
  return getCachePath(ctx, 'hooks', `${agent}.ran`);
}

function getFailuresFile(ctx: Context, agent: AgentId): string {
  return getCachePath(ctx, 'hooks', `${agent}-failures.json`);
}
