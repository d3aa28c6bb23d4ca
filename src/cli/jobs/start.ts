import { getAgentLabel } from '../../engine/agents/registry.ts';
import { startInBackground } from '../../engine/features/jobs/background.ts';
import type { JobSpec } from '../../engine/features/jobs/request.ts';
import { runJob } from '../../engine/features/jobs/run.ts';
import type { Context } from '../../engine/platform/context.ts';
import { defineMessages } from '../../engine/platform/language.ts';
import { abbreviateHome } from '../../engine/platform/paths.ts';
import { t as cli } from '../messages.ts';
import type { MutationOptions } from '../options.ts';
import { printDiagnostic, printResult } from '../output.ts';
import { showProgress, showResult } from './show.ts';
import { createStopSignal } from './signals.ts';

const t = defineMessages(
  {
    plan: (agent: string, sandbox: string, cwd: string, copy: boolean) =>
      `${agent}, sandbox ${sandbox}, in ${copy ? 'a worktree of ' : ''}${cwd}`,
    started: (id: string, plan: string) => `Job ${id}: ${plan}`,
  },
  {
    plan: (agent, sandbox, cwd, copy) => `${agent}，沙箱 ${sandbox}，位于 ${cwd}${copy ? ' 的工作树' : ''}`,
    started: (id, plan) => `任务 ${id}：${plan}`,
  },
);

export interface StartOptions extends MutationOptions {
  readonly background?: boolean;
  readonly quiet?: boolean;
}

/** Runs a prepared job here or in the background, and reports on it. */
export async function startJob(ctx: Context, spec: JobSpec, options: StartOptions): Promise<void> {
  const { home, turn, cwd, worktree } = spec;
  const plan = t.plan(
    getAgentLabel(home.agent),
    turn.sandbox,
    abbreviateHome(ctx, cwd),
    !!worktree && 'copy' in worktree,
  );
  if (spec.contextSource) printDiagnostic(spec.contextSource);
  if (options.dryRun) {
    const value = { job: null, agent: home.agent, account: home.account, cwd, timeout: spec.timeoutSeconds, ...turn };
    return printResult(options, value, () => [plan, '', turn.prompt, '', cli.dryRun].join('\n'));
  }
  if (options.background) return showResult(await startInBackground(ctx, spec), options);

  // A closed stderr pipe must not terminate the job.
  process.stderr.on('error', () => {});
  const progress = { onStart: ({ id }: { id: string }) => printDiagnostic(t.started(id, plan)), onEntry: showProgress };
  showResult(await runJob(ctx, spec, { signal: createStopSignal(), ...(!options.quiet && progress) }), options);
}
