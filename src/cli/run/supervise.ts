import { loadCapability } from '../../engine/agents/registry.ts';
import { runHere } from '../../engine/core/launch/here.ts';
import { buildRunLaunch, listOverrideWarnings, type Run } from '../../engine/core/launch/run.ts';
import type { Session } from '../../engine/core/sessions/session.ts';
import type { Context } from '../../engine/platform/context.ts';
import { watchForLimit } from '../../engine/workflows/failover/limit-watch.ts';
import { printDiagnostic } from '../output.ts';
import { formatTable } from '../table.ts';
import { t } from './messages.ts';

/** Runs the agent, and restarts it after each limit at which a switch is accepted. Returns the last exit code. */
export async function superviseRun(
  ctx: Context,
  run: Run,
  failover: boolean,
  previousRuns: readonly Run[] = [],
): Promise<number> {
  const { kind, streams } = loadCapability(run.home.agent, 'commandLine').parse(run.args);
  // A script expects one result on stdout, so the output of a run that may fail over is buffered.
  const bufferedChunks: Uint8Array[] = [];
  const shouldBuffer = failover && kind === 'headless' && !streams;
  const started = failover && kind === 'headless' ? assignSessionId(run) : run;
  const stoppedSessions = watchForLimit(ctx, started);
  const exitCode = await runHere(
    ctx,
    buildRunLaunch(ctx, started),
    shouldBuffer ? (chunk) => bufferedChunks.push(chunk) : undefined,
  );

  let next: Run | undefined;
  try {
    const stopped = kind === 'headless' && exitCode === 0 ? [] : stoppedSessions();
    next = await handleLimit(ctx, stopped, run, failover, previousRuns);
  } finally {
    if (!next && bufferedChunks.length > 0) process.stdout.write(Buffer.concat(bufferedChunks));
  }
  if (!next) return exitCode;
  for (const warning of listOverrideWarnings(ctx, next)) printDiagnostic(warning);
  return superviseRun(ctx, next, failover, [...previousRuns, run]);
}

async function handleLimit(
  ctx: Context,
  [session, ...otherCandidates]: readonly Session[],
  run: Run,
  failover: boolean,
  previousRuns: readonly Run[],
): Promise<Run | undefined> {
  if (!session) return undefined;
  if (otherCandidates.length === 0) {
    return (await import('./move.ts')).runAfterLimit(ctx, session, run, { failover, runs: [...previousRuns, run] });
  }
  printDiagnostic(
    `${t.several}\n${formatTable([session, ...otherCandidates].map(({ shortId, title }) => [`  ccx next ${shortId}`, title]))}`,
  );
  return undefined;
}

// Concurrent runs in one project could not otherwise identify their sessions when all of them reach the limit.
function assignSessionId(run: Run): Run {
  const { parse, withId } = loadCapability(run.home.agent, 'commandLine');
  const { resumes, session } = parse(run.args);
  return resumes || session ? run : { ...run, args: withId(run.args, crypto.randomUUID()) };
}
