import { createHash } from 'node:crypto';
import type { AgentId } from '../../agents/agent.ts';
import type { CloudEntry } from '../../agents/cloud.ts';
import { AGENT_IDS } from '../../agents/registry.ts';
import { getPartner, hasSession } from '../../features/links/link.ts';
import { listLinks } from '../../features/links/store.ts';
import type { Context } from '../../platform/context.ts';
import { tryReadObject } from '../../platform/files.ts';
import { asArray, asNumber, asObject } from '../../platform/json.ts';
import { getCachePath } from '../../platform/paths.ts';
import { writePrivateFile } from '../../platform/write.ts';
import { getHandoffTarget } from '../handoff/target.ts';
import type { CloudProblem } from './problems.ts';

/** Its text is redacted and safe to render. */
export interface CloudItem extends CloudEntry {
  readonly agent: AgentId;
  readonly account: string;
  /** The local project with that repository, as `Session.project`. */
  readonly project?: string;
  /** After import: the linked session in the other agent. */
  readonly localId?: string;
}

export interface CloudList {
  /** Newest first. */
  readonly items: readonly CloudItem[];
  readonly problems: readonly CloudProblem[];
  /** Epoch milliseconds; absent until the user first asks. */
  readonly fetchedAt?: number;
}

/** The list as it was last fetched. Starts no program. */
export function readCloudCache(ctx: Context): CloudList {
  const stored = tryReadObject(getListPath(ctx));
  const filterValidEntries = (list: unknown, ...keys: string[]): unknown[] =>
    asArray(list).filter((entry) => {
      const fields = asObject(entry);
      return AGENT_IDS.some((agent) => agent === fields.agent) && keys.every((key) => typeof fields[key] === 'string');
    });
  const items = filterValidEntries(stored.items, 'account', 'id', 'title', 'status') as CloudItem[];
  const links = items.length > 0 ? listLinks(ctx) : [];
  return {
    items: items.map((item) => {
      const copy = { agent: item.agent, id: getCopyId(item) };
      const link = links.find((candidate) => hasSession(candidate, copy));
      return { ...item, localId: link && getPartner(link, copy).id };
    }),
    problems: filterValidEntries(stored.problems, 'account', 'kind', 'message') as CloudProblem[],
    fetchedAt: asNumber(stored.fetchedAt),
  };
}

export function writeCloudCache(ctx: Context, list: CloudList): void {
  writePrivateFile(getListPath(ctx), JSON.stringify(list));
}

/** The session id of an item's local copy: a UUID, as both agents' are, and the same every time. */
export function getCopyId({ agent, id }: Pick<CloudItem, 'agent' | 'id'>): string {
  const hex = createHash('sha256').update(`${agent}:${id}`).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}

function getListPath(ctx: Context): string {
  return getCachePath(ctx, 'cloud', 'list.json');
}

export function getCloudTarget(ctx: Context, item: CloudItem): AgentId {
  return getHandoffTarget(ctx, { agent: item.agent, id: getCopyId(item) });
}
