import { toSafeText } from '../../platform/safe-text.ts';
import { getPrefix, toSingleLine } from '../../platform/text.ts';

const MAX_LENGTH = 80;
/** A shorter line or sentence says too little by itself. */
const MIN_LENGTH = 30;
const MAX_LINE_LENGTH = 400;

const CODE_BLOCK = /^[ \t]*```[\s\S]*?(?:\n[ \t]*```|$(?![\s\S]))/gm;
const LEADING_ELEMENTS = /^(?:\s*<([\w-]+)(?: [^>\n]*)?>[\s\S]*?<\/\1>)+(?=[ \t]*\n)/;
const MARKUP = /\[Image #\d+\]|^(?:<\/?[\w-]+(?: [^>\n]*)?>)+|<\/[\w-]+>$|^#{1,6} |\*\*/g;
const LOG_START =
  /^(?:[$>❯{}"⎿│]|\[[\w:. -]+\] |\S+@\S+.* [%$] |\d{2,4}[-:/]\d\d|(?:[\w.]*(?:Error|Exception)|error|fatal|panic|warning):|Traceback \(|at \S+ \(|File ")/;
const WORD = /^[("“]?[A-Za-z\u00c0-\u052f'’]+[-.,?!:;)"”]*$/;
const UNSPACED_SCRIPT = /[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]/;

/** A short, redacted title from a session's first request: the user's sentence rather than what they pasted. */
export function deriveTitle(request: string): string {
  const text = toSafeText(request);
  const lines = [text.replace(CODE_BLOCK, '').replace(LEADING_ELEMENTS, ''), text.replace(/```\w*/g, '')]
    .map((candidate) =>
      candidate
        .split('\n')
        .map((line) => toSingleLine(getPrefix(line, MAX_LINE_LENGTH).trim().replace(MARKUP, '')))
        .filter(Boolean),
    )
    .find((candidate) => candidate.length > 0) ?? [toSingleLine(text)];
  const [first = '', ...rest] = lines;
  const isLog = LOG_START.test(first) || (/ --?\w/.test(first) && !isSentence(first));
  // After a pasted log, the user's own sentence comes last.
  let title = shortenReferences((isLog && rest.findLast(isSentence)) || first);
  for (const line of isLog ? [] : rest) {
    if (title.length >= MIN_LENGTH || LOG_START.test(line)) break;
    title += ` ${shortenReferences(line)}`;
  }
  return truncateTitle(title);
}

function isSentence(line: string): boolean {
  if (LOG_START.test(line)) return false;
  const tokens = line.split(' ');
  const wordCount = tokens.filter((token) => WORD.test(token)).length;
  return UNSPACED_SCRIPT.test(line) || (wordCount >= 2 && wordCount >= tokens.length * 0.7);
}

/** Reduces links, URLs and long paths to the part that identifies them. */
function shortenReferences(line: string): string {
  return line
    .replace(/\[([^\]]+)\]\([^)\s]+\)/g, '$1')
    .replace(
      /https?:\/\/[^/\s]+\/[\w.-]+\/([\w.-]+)\/(?:-\/)?(?:issues|pull|discussions|merge_requests)\/(\d+)[!-~]*/g,
      '$1#$2',
    )
    .replace(/https?:\/\/(?:www\.)?/g, '')
    .replace(/[\w.~@:/\\-]{32,}/g, (token) => {
      const segments = token.split(/[/\\]/).filter(Boolean);
      return segments.length > 2 ? `…/${segments.at(-1)}` : token;
    });
}

function truncateTitle(title: string): string {
  if (title.length <= MAX_LENGTH) return title;
  const prefix = getPrefix(title, MAX_LENGTH - 1);
  const sentenceEnd = [...prefix.matchAll(/(?<!\.\w?)[.?!](?= )|[。？！]/g)].at(-1)?.index ?? 0;
  if (sentenceEnd >= MIN_LENGTH) return prefix.slice(0, sentenceEnd + 1);
  const wordEnd = prefix.lastIndexOf(' ');
  return `${wordEnd >= 2 * MIN_LENGTH ? prefix.slice(0, wordEnd).replace(/[,:;]$/, '') : prefix}…`;
}
