// How much a segment is expected to matter. Keywords only scale a weight, so that other languages still rank.
import type { Event } from '../../agents/events.ts';
import type { Segment } from './segments.ts';

/** Keywords of rules and corrections. */
const RULE =
  /\b(?:never|always|must|should|don['’]?t|do not|not|no|only|instead|avoid|stop|wait|wrong|remember|keep|prefer|want|important|make sure|from now on)\b|不要|不能|不得|不许|不准|不对|不是|别|必须|务必|一律|始终|永远|只能|只用|禁止|记住|注意|改成|改用|以后|错了/i;
/** Keywords of failed attempts, causes and decisions. */
const FINDING =
  /\b(?:tried|because|cause[ds]?|turn(?:s|ed) out|instead|revert(?:ed)?|rule[ds] (?:\w+ ){0,2}out|dropped|abandoned|gave up|decided|chose|workaround|actually|wrong|the (?:real |actual )?(?:bug|issue|problem|reason|fix)|that['’]s why|no longer|deliberately|intentionally)\b|试过|尝试|原因|因为|导致|改用|放弃|回退|决定|发现|根因/i;
/** Keywords of what is unfinished, unverified or impossible. */
const CAVEAT =
  /\b(?:still|yet|remain(?:s|ing)|(?:did|could|have|has|was|does|can) ?(?:not|n['’]t)|cannot|can['’]t|never|fail(?:s|ed|ing)?|blocked|uncommitted|pre-?existing|unrelated|only)\b|失败|不行|无法|尚未|还没|仍然|未能|没有/i;
/** Keywords of a changed state. */
const OUTCOME = /\b(?:now|committed|pushed|merged|deployed|released|removed|renamed|pass(?:es|ed|ing))\b|现在|已/i;
/** A commit, pull request or ticket. */
const REFERENCE = /\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,12}\b(?!-)|(?:#|\/pull\/|\bPR )\d{2,}|\b[A-Z]{2,}-\d{2,}/;
const ERROR_PATTERN =
  /error|fail|fatal|panic|exception|traceback|assert|denied|not found|expected|错误|失败|异常|✗|✖|×/i;
const KIND_WEIGHTS: Readonly<Record<Segment['kind'], number>> = {
  prose: 1,
  table: 0.6,
  heading: 0.2,
  code: 0.25,
  pasted: 1,
};

/** The number of characters at each end of a message that have a higher weight. */
const EDGE_LENGTH = 150;

/** What each pattern multiplies the weight of an agent's sentence by. */
const FACTORS: readonly (readonly [RegExp, number])[] = [
  [FINDING, 1.4],
  [CAVEAT, 1.3],
  [OUTCOME, 1.15],
  [REFERENCE, 2],
  [/\*\*[^*]{20,}\*\*/, 1.6],
  [/`|\d[\d.]/, 1.3],
  [/[:：]\**\s*$/, 0.3],
  // The rest of a sentence that a code block interrupted.
  [/^(?:[a-z]+[ .,\n]|\()/, 0.4],
  [/\b(?:let me|I['’](?:ll|m))\b/i, 0.5],
];

/** The weight of a segment at character `offset` of an agent's message. An answer starts and ends with what matters. */
export function getAgentWeight({ text, kind }: Segment, offset: number, messageLength: number): number {
  const isAtEnd = messageLength - offset - text.length < EDGE_LENGTH;
  const positionWeight = (1 + 1.5 * Math.exp(-offset / EDGE_LENGTH)) * (isAtEnd ? 1.6 : 1);
  let weight = (KIND_WEIGHTS[kind] * positionWeight) / ((1 + offset / 300) * (1 + messageLength / 500)) ** 0.25;
  if (kind !== 'code') for (const [pattern, factor] of FACTORS) if (pattern.test(text)) weight *= factor;
  return weight;
}

/** The weight of a typed sentence that is `edgeDistance` sentences from the start or end, where users put their point. */
export function getUserWeight({ text }: Segment, edgeDistance: number): number {
  return (RULE.test(text) ? 2 : 1) * (0.5 + 1 / (1 + edgeDistance));
}

/** Ranks error lines highest, then the last lines, then the first. */
export function getOutputWeight({ text }: Segment, index: number, count: number): number {
  return Math.max(1 / (count - index), 0.3 / (index + 1)) + (ERROR_PATTERN.test(text) ? 1 : 0);
}

/** The indexes of `segments`, in the order in which they are included when `event` is truncated. */
export function rankSegments(event: Event | undefined, segments: readonly Segment[]): number[] {
  const isOutput = event?.type === 'command' || event?.type === 'tool';
  const weights = segments.map((segment, index) =>
    isOutput || segment.kind === 'pasted' ? getOutputWeight(segment, index, segments.length) : Number.MAX_VALUE,
  );
  return [...segments.keys()].sort((a, b) => (weights[b] ?? 0) - (weights[a] ?? 0));
}
