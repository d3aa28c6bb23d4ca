import { existsSync, rmSync } from 'node:fs';
import { findAgentProgram } from '../../agents/program.ts';
import { AGENT_IDS } from '../../agents/registry.ts';
import { listAccountHomes } from '../../core/homes/homes.ts';
import { findCurrentTerminal } from '../../core/launch/terminals.ts';
import { readRunningManifests } from '../../core/operations/journal.ts';
import { listJobs } from '../../features/jobs/jobs.ts';
import { validateDeliveryLog } from '../../features/links/delivery-log.ts';
import { readLinkState } from '../../features/links/link-state.ts';
import { listLinks } from '../../features/links/store.ts';
import { readModelChoices } from '../../features/providers/models.ts';
import { getConfigPath } from '../../platform/config.ts';
import type { Context } from '../../platform/context.ts';
import { describeError } from '../../platform/errors.ts';
import { getPackageRoot, version } from '../../platform/install.ts';
import {
  abbreviateHome,
  canonicalizePath,
  getCachePath,
  getCcxHome,
  getDataPath,
  isInside,
} from '../../platform/paths.ts';
import { findProgram } from '../../platform/programs.ts';
import { openDatabase } from '../../platform/sqlite.ts';
import { writePrivateFile } from '../../platform/write.ts';
import { readOperationLog } from '../history/log.ts';
import { getLauncherPath } from '../install/setup/launcher.ts';
import { readSetupRecord } from '../install/setup/record.ts';
import { type Check, extractCause, type Finding, fail, ok, runCheck, warn } from './check.ts';
import { CONFIG_READERS, getConfigWarnings } from './config.ts';
import { t } from './messages.ts';

export function checkInstallation(ctx: Context): Promise<Check[]> {
  return Promise.all([
    runCheck('ccx', 'program', () => checkProgram(ctx)),
    runCheck('ccx', 'sqlite', checkSqlite),
    runCheck('ccx', 'data', () => checkData(ctx)),
    runCheck('ccx', 'config', () => checkConfig(ctx)),
    runCheck('ccx', 'launcher', () => checkLauncher(ctx)),
    runCheck('ccx', 'links', () => checkLinks(ctx)),
    runCheck('ccx', 'terminal', () => checkTerminal(ctx)),
  ]);
}

function checkProgram(ctx: Context): Finding {
  if (!AGENT_IDS.some((agent) => findAgentProgram(ctx, agent))) return fail(t.noAgents, t.installAnAgent);
  const onPath = findProgram(ctx, 'ccx');
  const isCurrentInstall = onPath && isInside(canonicalizePath(onPath), canonicalizePath(getPackageRoot()));
  const detail = t.program(version, process.version, abbreviateHome(ctx, getPackageRoot()));
  return isCurrentInstall
    ? ok(detail)
    : warn(`${detail}; ${t.notOnPath(onPath && abbreviateHome(ctx, onPath))}`, t.putOnPath);
}

function checkSqlite(): Finding {
  using database = openDatabase(':memory:').exec('CREATE VIRTUAL TABLE words USING fts5(text)');
  return ok(String(database.prepare('SELECT sqlite_version()').pluck().get()));
}

function checkData(ctx: Context): Finding {
  for (const probe of [getDataPath(ctx, 'doctor'), getCachePath(ctx, 'doctor')]) {
    writePrivateFile(probe, '');
    rmSync(probe, { force: true });
  }
  const { manifestErrors } = readOperationLog(ctx);
  for (const read of [readSetupRecord, listAccountHomes, readModelChoices, readRunningManifests, validateDeliveryLog]) {
    try {
      read(ctx);
    } catch (error) {
      manifestErrors.push(describeError(error));
    }
  }
  listJobs(ctx, (problem) => manifestErrors.push(problem));
  const [first] = manifestErrors;
  return first
    ? fail(manifestErrors.map(({ cause }) => cause).join(' '), first.hint ?? '')
    : ok(abbreviateHome(ctx, getCcxHome(ctx)));
}

function checkConfig(ctx: Context): Finding {
  const warnings = getConfigWarnings(ctx);
  try {
    for (const read of Object.values(CONFIG_READERS)) read(ctx);
  } catch (error) {
    return fail(describeError(error).cause, warnings.join(' ') || (describeError(error).hint ?? ''));
  }
  if (warnings.length > 0) return warn(warnings.join(' '), t.correctConfig);
  return ok(existsSync(getConfigPath(ctx)) ? abbreviateHome(ctx, getConfigPath(ctx)) : t.defaults);
}

async function checkLauncher(ctx: Context): Promise<Finding> {
  const launcher = getLauncherPath(ctx);
  const fix = t.run('ccx setup');
  if (!existsSync(launcher)) return fail(t.notSetUp, fix);
  const { ok: ran, stdout, stderr } = await ctx.run([launcher, '--version']);
  if (!ran) return fail(t.doesNotRun(abbreviateHome(ctx, launcher), extractCause(stderr)), fix);
  return stdout.trim() === version ? ok(abbreviateHome(ctx, launcher)) : warn(t.otherVersion(stdout.trim()), fix);
}

function checkLinks(ctx: Context): Finding {
  const links = listLinks(ctx);
  const broken = links.filter((link) => readLinkState(ctx, link).status === 'broken').length;
  return broken > 0 ? warn(t.brokenLinks(broken, links.length), t.removeBroken) : ok(t.links(links.length));
}

function checkTerminal(ctx: Context): Finding {
  const terminal = findCurrentTerminal(ctx);
  return ok(terminal ? t.opensTabs(terminal.name) : t.noTabs);
}
