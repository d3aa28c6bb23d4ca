import type { AgentHome } from '../../agents/agent.ts';
import { findByAccount, isSameAccount } from '../../agents/agent.ts';
import { listAccountHomes } from '../../core/homes/homes.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { toSafeLine } from '../../platform/safe-text.ts';
import { type CloudItem, type CloudList, readCloudCache, writeCloudCache } from './cached.ts';
import { t } from './messages.ts';
import { type CloudProblem, queryCloud } from './problems.ts';
import { createProjectFinder } from './projects.ts';

const CACHE_TTL_MS = 180_000;

/** Queries each account's CLI for cloud sessions, unless the cache is fresh. Call it only when the user asks. */
export async function listCloud(ctx: Context, { force = false } = {}): Promise<CloudList> {
  const previous = readCloudCache(ctx);
  const age = ctx.now() - (previous.fetchedAt ?? 0);
  const isFresh = !force && age >= 0 && age < CACHE_TTL_MS;
  const responses = await Promise.all(
    listAccountHomes(ctx, 'cloud').map((home) => listAccount(ctx, home, previous, isFresh)),
  );

  const listed = responses.flatMap(({ items }) => items).sort((a, b) => b.updatedAt - a.updatedAt);
  // Two config directories can hold the same login.
  const unique = [...new Map(listed.toReversed().map((item) => [item.agent + item.id, item])).values()].reverse();
  const findProject = unique.some(({ repository }) => repository) ? await createProjectFinder(ctx) : undefined;
  const items = unique.map((item) => ({ ...item, project: item.repository && findProject?.(item.repository) }));
  const problems = [
    ...new Map(responses.flatMap(({ problem }) => (problem ? [[problem.message, problem]] : []))).values(),
  ];
  writeCloudCache(ctx, { items, problems, fetchedAt: isFresh ? previous.fetchedAt : ctx.now() });
  return readCloudCache(ctx);
}

/** The items that an id, the start of one, or words from a title name. */
export function matchCloud(items: readonly CloudItem[], query: string): CloudItem[] {
  const words = query.toLowerCase().split(/\s+/);
  const predicates = [
    ({ id }: CloudItem) => id === query,
    ({ id }: CloudItem) => id.startsWith(query),
    ({ title }: CloudItem) => words.every((word) => title.toLowerCase().includes(word)),
  ];
  return predicates.map((predicate) => items.filter(predicate)).find((matches) => matches.length > 0) ?? [];
}

export function resolveCloudItem(items: readonly CloudItem[], query: string): CloudItem {
  const [item, ...otherMatches] = matchCloud(items, query);
  if (!item) throw new UserError(t.noMatch(query), t.seeList);
  if (otherMatches.length === 0) return item;
  const sampleIds = [item, ...otherMatches.slice(0, 3)].map(({ id }) => id);
  throw new UserError(t.ambiguous(query, sampleIds.join(', ')), t.seeList);
}

async function listAccount(
  ctx: Context,
  home: AgentHome,
  previous: CloudList,
  isFresh: boolean,
): Promise<{ items: readonly CloudItem[]; problem?: CloudProblem }> {
  const { agent, account } = home;
  const cachedItems = previous.items.filter((item) => isSameAccount(item, home));
  if (isFresh && cachedItems.length > 0 && !findByAccount(previous.problems, home)) return { items: cachedItems };
  const reply = await queryCloud(ctx, home, (cloud, runtime, tempDir) => cloud.list(ctx, runtime, tempDir));
  if ('problem' in reply) return { items: reply.problem.kind === 'failed' ? cachedItems : [], problem: reply.problem };
  return {
    items: reply.response.map(({ id, title, status, updatedAt, repository }) => ({
      agent,
      account,
      id,
      title: toSafeLine(title) || id,
      status: toSafeLine(status),
      updatedAt,
      repository: repository && toSafeLine(repository),
    })),
  };
}
