import { AGENT_IDS, getAgentLabel } from '../../engine/agents/registry.ts';
import { getIdStem } from '../../engine/core/sessions/describe.ts';
import { listSessions } from '../../engine/core/sessions/list.ts';
import type { SummarizedTurns } from '../../engine/features/links/cache.ts';
import type { Link, SessionKey } from '../../engine/features/links/link.ts';
import {
  formatReceiver,
  getUndeliveredTurnCount,
  type LinkState,
  readLinkState,
  readSummarizedTurns,
} from '../../engine/features/links/link-state.ts';
import { listLinks } from '../../engine/features/links/store.ts';
import type { Context } from '../../engine/platform/context.ts';
import { ignoreErrors } from '../../engine/platform/files.ts';
import { defineMessages, pluralize } from '../../engine/platform/language.ts';
import { abbreviateHome } from '../../engine/platform/paths.ts';
import { truncateText } from '../../engine/platform/text.ts';
import { getIdsByAgent, mapByReceiver } from '../link-json.ts';
import type { Register } from '../main.ts';
import { addJsonOption } from '../options.ts';
import { type JsonOption, printResult } from '../output.ts';
import { formatTable } from '../table.ts';

const t = defineMessages(
  {
    description: 'list linked pairs and their undelivered turns',
    none: 'No sessions are linked. ccx to codex, ccx to claude and ccx link make a link.',
    headings: ['State', 'Directory', 'Title'],
    inSync: '✓ in sync',
    broken: '✗ broken',
    undelivered: (turns: number, agent: string) => `${pluralize(turns, 'turn')} to ${agent}`,
    rewind: 'an undelivered rewind',
    summarized: (turns: number, agent: string, id: string, command: string) =>
      `${agent} ${id} received ${pluralize(turns, 'turn')} summarized, too long to send in full. To read everything: ${command}`,
    summarizedState: (turns: number) => `${pluralize(turns, 'turn')} summarized`,
  },
  {
    description: '列出已关联的会话，以及每一方尚未收到的轮次',
    none: '没有已关联的会话。可用 ccx to codex、ccx to claude 或 ccx link 建立关联。',
    headings: ['状态', '文件夹', '标题'],
    inSync: '✓ 已同步',
    broken: '✗ 已断开',
    undelivered: (turns, agent) => `${turns} 轮待发往 ${agent}`,
    rewind: '有回退待告知',
    summarized: (turns, agent, id, command) =>
      `${agent} ${id} 收到的 ${turns} 轮因过长而只有摘要。阅读全文：${command}`,
    summarizedState: (turns) => `${turns} 轮已摘要`,
  },
);

interface Pair {
  readonly link: Link;
  readonly state: LinkState;
  /** The turns that each session received only as a summary, in the link's order. */
  readonly summarized: readonly SummarizedTurns[];
}

const TITLE_LENGTH = 50;

export const register: Register = (program, ctx) => {
  addJsonOption(program.command('links').description(t.description)).action((options: JsonOption) => {
    const pairs = listLinks(ctx)
      .toReversed()
      .map((link) => readPair(ctx, link));
    const listed = pairs.map(({ link, state, summarized }) => ({
      ...getIdsByAgent(link),
      sessions: state.sessions.map((session, index) => ({ ...session, summarizedTurns: summarized[index]?.turnCount })),
      undelivered: mapByReceiver(link, (receiver) => getUndeliveredTurnCount(state, receiver)),
      summarized: mapByReceiver(link, (_, index) => summarized[index]?.turnCount),
      status: state.status,
      missing: state.missing ?? null,
    }));
    printResult(options, listed, () => (pairs.length === 0 ? t.none : describePairs(ctx, pairs)));
  });
};

function readPair(ctx: Context, link: Link): Pair {
  // `readLinkState` reports the cause of a failure.
  const summarized = link.sessions.map(
    (receiver) => ignoreErrors(() => readSummarizedTurns(ctx, link, receiver)) ?? { turnCount: 0, sessionIds: [] },
  );
  return { link, state: readLinkState(ctx, link), summarized };
}

function describePairs(ctx: Context, pairs: readonly Pair[]): string {
  const sessions = new Map(listSessions(ctx, { kind: 'any' }).map((session) => [session.id, session]));
  const getShortId = ({ id }: Pick<SessionKey, 'id'>): string => sessions.get(id)?.shortId ?? getIdStem(id);
  const agents = AGENT_IDS.filter((agent) =>
    pairs.some(({ link }) => link.sessions.some((session) => session.agent === agent)),
  );
  const rows = pairs.map(({ link, state, summarized }) => {
    const summarizedCount = summarized.reduce((sum, { turnCount }) => sum + turnCount, 0);
    const stateText =
      describeState(state, getShortId) + (summarizedCount > 0 ? ` (${t.summarizedState(summarizedCount)})` : '');
    const [first, second] = link.sessions;
    const { title = '', cwd } = sessions.get(first.id) ?? sessions.get(second.id) ?? { cwd: first.cwd };
    const ids = agents.map((agent) =>
      link.sessions
        .filter((session) => session.agent === agent)
        .map(getShortId)
        .join(' '),
    );
    return [...ids, stateText, abbreviateHome(ctx, cwd), truncateText(title, TITLE_LENGTH)];
  });
  const summaries = pairs.flatMap(({ link, summarized }) =>
    link.sessions.flatMap((receiver, index) => {
      const { turnCount = 0, sessionIds = [] } = summarized[index] ?? {};
      const command = sessionIds.map((id) => `ccx show ${getShortId({ id })} --offset 0`).join('\n  ');
      return turnCount ? t.summarized(turnCount, getAgentLabel(receiver.agent), getShortId(receiver), command) : [];
    }),
  );
  const problems = pairs.flatMap(({ state }) => state.problem ?? []);
  const headings = [...agents.map((agent) => getAgentLabel(agent)), ...t.headings];
  return [formatTable([headings, ...rows]), ...summaries, ...problems].join('\n');
}

function describeState(state: LinkState, getShortId: (session: SessionKey) => string): string {
  const { status, sessions } = state;
  if (status !== 'behind') return status === 'broken' ? t.broken : t.inSync;
  const undeliveredCounts = sessions.flatMap((receiver) =>
    receiver.undeliveredTurns > 0
      ? t.undelivered(receiver.undeliveredTurns, formatReceiver(state, { ...receiver, id: getShortId(receiver) }))
      : [],
  );
  return `↻ ${undeliveredCounts.join(', ') || t.rewind}`;
}
