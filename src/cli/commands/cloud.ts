import { Option } from 'commander';
import type { AgentId } from '../../engine/agents/agent.ts';
import { AGENT_IDS } from '../../engine/agents/registry.ts';
import { getHomeByName } from '../../engine/core/homes/homes.ts';
import { listLinks } from '../../engine/features/links/store.ts';
import type { Context } from '../../engine/platform/context.ts';
import { describeError } from '../../engine/platform/errors.ts';
import { formatAge } from '../../engine/platform/format.ts';
import { selectJsonFields } from '../../engine/platform/json.ts';
import { defineMessages } from '../../engine/platform/language.ts';
import { abbreviateHome } from '../../engine/platform/paths.ts';
import { toSingleLine } from '../../engine/platform/text.ts';
import { formatIsoTime } from '../../engine/platform/time.ts';
import { type CloudItem, type CloudList, getCloudTarget, readCloudCache } from '../../engine/workflows/cloud/cached.ts';
import { readOrigin, updateCopy } from '../../engine/workflows/cloud/copy.ts';
import { planCloudImport, readCloudItem } from '../../engine/workflows/cloud/import.ts';
import { listCloud, matchCloud, resolveCloudItem } from '../../engine/workflows/cloud/list.ts';
import { loadHandoffInput } from '../../engine/workflows/handoff/input.ts';
import { signIn } from '../account/sign-in.ts';
import { addHandoffOptions, buildHandoffOptions, type HandoffFlags } from '../handoff/options.ts';
import { printHandoffContext } from '../handoff/print.ts';
import type { Register } from '../main.ts';
import { t as cli } from '../messages.ts';
import { parseAgent } from '../options.ts';
import { printDiagnostic, printResult } from '../output.ts';
import { canPromptUser, promptConfirmation } from '../prompt.ts';
import { formatTable } from '../table.ts';

const t = defineMessages(
  {
    description: 'list cloud sessions, or continue one here in the other agent',
    session: 'an id, or words from a title; left out, they are listed',
    agent: "only this agent's",
    refresh: 'fetch the list again, ignoring the cache',
    sync: 'read the progress of the cloud sessions that are linked',
    other: 'Other',
    none: 'No cloud sessions.',
    pick: 'To continue one here: ccx cloud ID',
    askSignIn: 'Sign in now?',
    wouldRead: (title: string, directory: string) => `Would read "${title}" and link it to a session in ${directory}.`,
    noneLinked: 'No cloud session is linked.',
    progressed: 'has new progress',
    unchanged: 'nothing new',
  },
  {
    description: '列出云端会话，或在本机用另一个智能体继续其中之一',
    session: 'id 或标题中的词；省略时列出全部',
    agent: '只看这个智能体的',
    refresh: '即使刚获取过也重新获取',
    sync: '读取已关联的云端会话的进展',
    other: '其他',
    none: '没有云端会话。',
    pick: '在本机继续其中之一：ccx cloud ID',
    askSignIn: '现在登录吗？',
    wouldRead: (title, directory) => `将读取“${title}”，并关联到 ${directory} 中的一个会话。`,
    noneLinked: '没有已关联的云端会话。',
    progressed: '有新进展',
    unchanged: '没有新内容',
  },
);

interface Flags extends HandoffFlags {
  readonly agent?: AgentId;
  readonly refresh?: boolean;
  readonly sync?: boolean;
}

export const register: Register = (program, ctx) => {
  const command = program
    .command('cloud')
    .description(t.description)
    .argument('[session...]', t.session)
    .option('--agent <agent>', t.agent, parseAgent)
    .option('--refresh', t.refresh)
    .addOption(new Option('--sync', t.sync).conflicts('dryRun'));
  addHandoffOptions(command).action((words: string[], flags: Flags) => {
    const query = words.join(' ').trim();
    if (flags.sync) return syncCloudSessions(ctx, query, flags);
    return query === '' || query === 'list' ? printCloudList(ctx, flags) : importCloudSession(ctx, query, flags);
  });
};

async function printCloudList(ctx: Context, flags: Flags): Promise<void> {
  const { items, problems } = await fetchList(ctx, flags);
  const json = items.map((item) => ({
    ...selectJsonFields(item, 'agent', 'account', 'id', 'title', 'status', 'repository', 'project'),
    updatedAt: formatIsoTime(item.updatedAt || undefined),
    linkedTo: item.localId ?? null,
  }));
  const hasEveryAgentFailed = (flags.agent ? [flags.agent] : AGENT_IDS).every((agent) =>
    problems.some((problem) => problem.agent === agent),
  );
  if (items.length > 0 || !hasEveryAgentFailed || flags.json) {
    printResult(flags, json, () => (items.length > 0 ? `${formatByProject(ctx, items)}\n\n${t.pick}` : t.none));
  }
  if (items.length === 0 && hasEveryAgentFailed) process.exitCode = 1;
}

async function fetchList(ctx: Context, flags: Flags, canSignIn = !flags.json && canPromptUser()): Promise<CloudList> {
  const { items, problems } = filterByAgent(await listCloud(ctx, { force: flags.refresh }), flags.agent);
  let signedIn = false;
  for (const { agent, account, kind, message } of problems) {
    printDiagnostic(message);
    if (kind !== 'signed-out' || !canSignIn || !(await promptConfirmation(t.askSignIn))) continue;
    await signIn(ctx, getHomeByName(ctx, agent, account));
    signedIn = true;
  }
  return signedIn ? fetchList(ctx, flags, false) : { items, problems };
}

function filterByAgent({ items, problems }: CloudList, only: AgentId | undefined): CloudList {
  const matchesAgent = ({ agent }: { agent: AgentId }): boolean => agent === (only ?? agent);
  return { items: items.filter(matchesAgent), problems: problems.filter(matchesAgent) };
}

function formatByProject(ctx: Context, items: readonly CloudItem[]): string {
  const lines = formatTable(
    items.map(({ agent, id, status, updatedAt, title, localId, project, repository }) => [
      localId ? '☁ ✓' : '☁',
      agent,
      id,
      status,
      updatedAt ? formatAge(ctx.now() - updatedAt) : '',
      !project && repository ? `${title} (${repository})` : title,
    ]),
  ).split('\n');
  const projects = [...new Set(items.map(({ project }) => project))].sort((a, b) => Number(!a) - Number(!b));
  return projects
    .flatMap((project) => [
      project ? toSingleLine(abbreviateHome(ctx, project)) : t.other,
      ...items.flatMap((item, index) => (item.project === project ? `  ${lines[index]}` : [])),
    ])
    .join('\n');
}

async function importCloudSession(ctx: Context, query: string, flags: Flags): Promise<void> {
  const cachedItems = filterByAgent(readCloudCache(ctx), flags.agent).items;
  const isCached = !flags.refresh && matchCloud(cachedItems, query).some(({ id }) => id === query);
  const item = resolveCloudItem(isCached ? cachedItems : (await fetchList(ctx, flags)).items, query);
  const options = buildHandoffOptions(ctx, getCloudTarget(ctx, item), flags);
  if (flags.dryRun) {
    const summary = t.wouldRead(item.title, abbreviateHome(ctx, options.cwd ?? item.project ?? ctx.cwd));
    return printResult(flags, { operation: null, summary }, () => `${summary}\n${cli.dryRun}`);
  }
  if (flags.print) {
    const read = await readCloudItem(ctx, item, options);
    return printHandoffContext(null, await loadHandoffInput(ctx, read.source, read), options, flags);
  }
  const plan = await planCloudImport(ctx, item, options);
  await (await import('../handoff/run.ts')).runHandoff(ctx, plan, options, flags);
}

async function syncCloudSessions(ctx: Context, only: string, flags: Flags): Promise<void> {
  const linked = listLinks(ctx).flatMap((link) => link.sessions.map(({ id }) => id));
  const origins = linked.flatMap((copyId) => {
    const origin = readOrigin(ctx, copyId);
    return origin && ['', copyId, origin.id].includes(only) ? origin : [];
  });
  const results = await Promise.all(
    origins.map(async (origin) => {
      const { agent, id, title } = origin;
      try {
        return { agent, id, title, changed: (await updateCopy(ctx, origin)).added > 0, error: null };
      } catch (error) {
        process.exitCode = 1;
        return { agent, id, title, changed: false, error: describeError(error).cause };
      }
    }),
  );
  const rows = results.map(({ id, title, changed, error }) => [
    id,
    title,
    error ?? (changed ? t.progressed : t.unchanged),
  ]);
  printResult(flags, results, () => formatTable(rows) || t.noneLinked);
}
