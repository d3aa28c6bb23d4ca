import { existsSync, mkdtempDisposableSync, readdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { applyPlan } from '../../../core/operations/apply.ts';
import type { Plan, Step } from '../../../core/operations/plan.ts';
import type { Context } from '../../../platform/context.ts';
import { UserError } from '../../../platform/errors.ts';
import { redact } from '../../../platform/redact.ts';
import { MINUTE } from '../../../platform/time.ts';
import { buildIrreversibleStep } from '../setup/irreversible-step.ts';
import { readSetupRecord } from '../setup/record.ts';
import { t } from './messages.ts';
import { buildNetworkEnvironment } from './proxy.ts';
import { ORIGIN_FILE, type Update } from './source.ts';
import { readPackageChangeTime, selfUpdateKind } from './step-kinds.ts';

const INSTALL_TIMEOUT_MS = 30 * MINUTE;

/** Runs `argv` in `cwd` and returns its stdout. Throws on failure. */
type Run = (cwd: string, ...argv: string[]) => Promise<string>;

/** Plans updating the ccx in `root` by its install method. Call `rerunSetup` afterwards. */
export function planUpdate(root: string, { method, source, latest }: Update): Plan {
  if (method === 'git') return planInstall(root, `git+${source}`);
  const merge = buildProgramStep(t.fastForward(source), t.mergeManually(root), (run) =>
    run(root, 'git', 'merge', '--ff-only', latest),
  );
  const steps = [
    { ...merge, kind: selfUpdateKind, data: { root, targetCommit: latest } },
    buildProgramStep(t.build, t.rerunInstall(root), (run) => run(root, process.execPath, 'scripts/build-clone.mjs')),
  ];
  return { kind: 'update', summary: t.updateFrom(source), steps };
}

/** Plans replacing a ccx that npm installed globally with `spec`: the full path of a tarball, or `git+URL`. */
export function planInstall(root: string, spec: string): Plan {
  const prefix = /^(.*)\/lib\/node_modules\/ccx\/?$/.exec(root)?.[1];
  if (prefix === undefined) throw new UserError(t.notGlobal(root), t.installAsBefore);
  const url = /^git\+(.+)/.exec(spec)?.[1];
  if (!url && !existsSync(spec)) throw new UserError(t.noTarball(spec), t.passFrom);
  const install = buildProgramStep(t.npmInstall(redact(spec)), t.previousVersionRetained, async (run) => {
    using tempDir = mkdtempDisposableSync(path.join(tmpdir(), 'ccx-update-'));
    const tarball = url ? await packFromGit(run, url, tempDir.path) : spec;
    await run(tempDir.path, 'npm', 'install', '--global', '--prefix', prefix || '/', tarball);
  });
  const data = { root, previousChangeTime: readPackageChangeTime(root) };
  return { kind: 'update', summary: t.updateFrom(redact(spec)), steps: [{ ...install, kind: selfUpdateKind, data }] };
}

/** Runs the new version's setup to update the plugin, if setup was ever run. */
export async function rerunSetup(ctx: Context, root: string): Promise<void> {
  if (!readSetupRecord(ctx)) return;
  const argv = [process.execPath, path.join(root, 'bin', 'ccx.cjs'), 'setup', '--unattended', '--yes'];
  const { ok, stderr } = await ctx.run(argv, { timeoutMs: INSTALL_TIMEOUT_MS });
  if (!ok) throw new UserError(t.setupFailed(stderr.trim().replace(/^ccx: /, '')), t.runSetup);
}

export async function installUpdate(ctx: Context, root: string, update: Update): Promise<void> {
  await applyPlan(ctx, planUpdate(root, update));
  await rerunSetup(ctx, root);
}

// Installing a tarball is one step, so a failed clone or build does not modify the installed package.
async function packFromGit(run: Run, source: string, directory: string): Promise<string> {
  const [url = '', branch] = source.split('#');
  await run(
    directory,
    'git',
    'clone',
    '--quiet',
    '--depth=1',
    ...(branch ? [`--branch=${branch}`] : []),
    '--',
    url,
    '.',
  );
  const commit = (await run(directory, 'git', 'rev-parse', 'HEAD')).trim();
  writeFileSync(
    path.join(directory, ORIGIN_FILE),
    JSON.stringify({ url: url.replace(/^(https?:\/\/)[^/]*@/, '$1'), ref: branch, commit }),
  );
  await run(directory, 'npm', 'pack');
  return path.join(directory, readdirSync(directory).find((name) => name.endsWith('.tgz')) ?? 'ccx.tgz');
}

function buildProgramStep(summary: string, hint: string, work: (run: Run) => Promise<unknown>): Step {
  return buildIrreversibleStep(summary, async (ctx) => {
    const env = await buildNetworkEnvironment(ctx);
    await work(async (cwd, ...argv) => {
      const { ok, stdout, stderr } = await ctx.run(argv, { cwd, env, timeoutMs: INSTALL_TIMEOUT_MS });
      const cause = stderr.split('\n').filter((line) => line.trim() && !/^(?:npm warn|hint:)/.test(line));
      if (!ok) throw new UserError(t.stepFailed(summary, redact(cause.slice(0, 3).join(' '))), hint);
      return stdout;
    });
  });
}
