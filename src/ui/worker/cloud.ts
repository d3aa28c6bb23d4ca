import type { AgentHome } from '../../engine/agents/agent.ts';
import { getAgentLabel } from '../../engine/agents/registry.ts';
import { getHomeByName } from '../../engine/core/homes/homes.ts';
import type { Context } from '../../engine/platform/context.ts';
import { getCloudTarget, getCopyId, readCloudCache } from '../../engine/workflows/cloud/cached.ts';
import { listCloud } from '../../engine/workflows/cloud/list.ts';
import { getCommandKey } from '../keys.ts';
import { type CloudRow, getSessionKey } from './queries.ts';
import { buildFields } from './tables/cells.ts';
import { t } from './tables/messages.ts';

export interface CloudFetch {
  readonly count: number;
  readonly problems: readonly string[];
  /** The account that must sign in before its cloud sessions can be listed. */
  readonly signIn: AgentHome | undefined;
}

/** The cached result of the last fetch. */
export function readCloudRows(ctx: Context): CloudRow[] {
  return readCloudCache(ctx).items.map((item) => ({
    key: getSessionKey({ agent: item.agent, id: getCopyId(item) }),
    agent: item.agent,
    title: item.title,
    project: item.project ?? '',
    updatedAt: item.updatedAt,
    change: { kind: 'cloud', item },
    detail: [
      ...buildFields([
        [t.status, item.status],
        [t.cloud.repository, item.repository],
        [t.id, item.id],
      ]),
      { text: '' },
      {
        text: (item.localId ? t.cloud.updateHint : t.cloud.importHint)(
          getCommandKey('resume'),
          getAgentLabel(getCloudTarget(ctx, item)),
        ),
      },
    ],
  }));
}

export async function fetchCloud(ctx: Context): Promise<CloudFetch> {
  const { items, problems } = await listCloud(ctx, { force: true });
  const signedOut = problems.find(({ kind }) => kind === 'signed-out');
  return {
    count: items.length,
    problems: problems.map(({ message }) => message),
    signIn: signedOut && getHomeByName(ctx, signedOut.agent, signedOut.account),
  };
}
