import path from 'node:path';
import type { AgentHome } from '../../../agents/agent.ts';
import { findByAccount } from '../../../agents/agent.ts';
import { findCapability } from '../../../agents/registry.ts';
import type { ToolReport } from '../../../agents/usage-tools.ts';
import { listAccountHomes } from '../../../core/homes/homes.ts';
import { getCachedLogin } from '../../../core/homes/login.ts';
import type { Context } from '../../../platform/context.ts';
import { UserError } from '../../../platform/errors.ts';
import { ignoreErrors, statFile, tryReadJson } from '../../../platform/files.ts';
import { findProgram } from '../../../platform/programs.ts';
import { getLastLine } from '../../../platform/text.ts';
import { readCachedUsage, recordObservation } from '../cache.ts';
import { t } from '../messages.ts';
import type { UsageSettings } from '../settings.ts';
import { isStale } from '../settings.ts';
import { findWeeklyWindow, isSameReset } from '../snapshot.ts';
import { TOOL_COMMANDS } from './table.ts';

const MAX_FILE_BYTES = 1024 * 1024;
const COMMAND_TIMEOUT_MS = 90_000;

/** Records the tools' files that are recent. An old one may be about a login that has changed since. */
export function readToolFiles(ctx: Context, settings: UsageSettings): void {
  const files = [...Map.groupBy(listAccountHomes(ctx), ({ agent }) => agent)].flatMap(
    ([agent, homes]) => findCapability(agent, 'usageTools')?.listFiles(ctx, homes) ?? [],
  );
  for (const { name, parse, file, home } of files) {
    const stats = statFile(file);
    if (!stats || stats.size > MAX_FILE_BYTES) continue;
    for (const report of parse(tryReadJson(file))) {
      const readAt = report.readAt ?? Math.floor(stats.mtimeMs);
      if (!isStale(readAt, settings, ctx.now())) recordToolReport(ctx, name, { ...report, readAt }, home);
    }
  }
}

/** Runs one tool's command and records what it prints, whatever its exit code: some use that to signal a limit. */
export async function runToolCommand(ctx: Context, command: string): Promise<void> {
  const tool = TOOL_COMMANDS.find(({ argv }) => argv[0] === command);
  // Timers and menu-bar apps start with a short PATH.
  const program = findProgram(ctx, command, ['/opt/homebrew/bin', '/usr/local/bin', path.join(ctx.home, '.local/bin')]);
  if (!tool || !program) throw new UserError(t.notOnPath);
  const { stdout, stderr } = await ctx.run([program, ...tool.argv.slice(1)], { timeoutMs: COMMAND_TIMEOUT_MS });
  const output = ignoreErrors(() => JSON.parse(stdout));
  if (output === undefined) throw new UserError(getLastLine(stderr) || t.noData);
  const reports = tool.parse(output).filter(({ windows, estimates }) => estimates || windows.length > 0);
  if (reports.length === 0) throw new UserError(t.noData);
  for (const report of reports) recordToolReport(ctx, tool.name, report);
}

function recordToolReport(ctx: Context, source: string, report: ToolReport, home?: AgentHome): void {
  const { agent, readAt = ctx.now(), windows, estimates } = report;
  const account = home?.account ?? findReportAccount(ctx, report);
  if (readAt > 0) recordObservation(ctx, { agent, account, source, readAt, windows, estimates });
}

/** By e-mail where the tool names one, else by the weekly reset. Undefined if several accounts match. */
function findReportAccount(ctx: Context, { agent, email, windows }: ToolReport): string | undefined {
  const homes = listAccountHomes(ctx).filter((home) => home.agent === agent);
  const matchesEmail = (home: AgentHome): boolean =>
    !email || (getCachedLogin(ctx, home).email ?? email).toLowerCase() === email.toLowerCase();
  const candidates = homes.filter(matchesEmail);
  if (candidates.length <= 1) return candidates[0]?.account;
  const reset = findWeeklyWindow(windows)?.resetsAt;
  const snapshots = readCachedUsage(ctx);
  const matches = candidates.filter((home) =>
    isSameReset(findWeeklyWindow(findByAccount(snapshots, home)?.windows ?? [])?.resetsAt, reset),
  );
  return matches.length === 1 ? matches[0]?.account : undefined;
}
