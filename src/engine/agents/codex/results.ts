// The text and the exit status inside tool calls' results, in the forms that Codex has used.
import { asArray, asNumber, asObject, asString, type JsonObject, parseObject } from '../../platform/json.ts';
import type { Outcome } from '../events.ts';
import type { Line } from './line.ts';

export interface CallResult {
  readonly outcome: Outcome;
  readonly exitCode?: number;
  /** The shell session in which the command is still running. */
  readonly process?: string;
}

const HEADER = /^(?:Chunk ID|Exit code|Wall time|Command|Script \w+)\b(?:[^\n]*\n){1,6}?Output:\n?/;
const EXIT_CODE = /(?:Process exited with code|Exit code:) (-?\d+)/;
const HEAD_EXIT_CODE =
  /"output":"(?:Chunk ID: \w+\\nWall time: [^\\]*\\nProcess exited with code|Exit code:) (-?\d+)\\n/;
const FAILURE_PREFIX =
  /^(?:Script (?:failed|error)|[\w ]{0,40}\b(?:failed|rejected|error)\b|unsupported (?:custom tool )?call|err:)/i;

/** The text of a string, or of a list of strings or content parts. */
export function extractText(content: unknown, separator = '\n'): string {
  if (typeof content === 'string') return content;
  const texts = asArray(content).map((part) => asString(part) ?? asString(asObject(part).text) ?? '');
  return texts.filter(Boolean).join(separator);
}

/** What a call printed, without the header that Codex puts before it. */
export function getOutputText(payload: JsonObject): string {
  const text = getRawOutput(payload);
  return asString(parseWrappedOutput(text)?.output) ?? text.replace(HEADER, '');
}

export function getItemOutput({ item }: JsonObject): string {
  const { aggregated_output: printed, stdout, stderr, result, error } = asObject(item);
  const resultText = extractText(asObject(result).content) || asString(asObject(error).message);
  return asString(printed) ?? resultText ?? extractText([stdout, stderr]);
}

/** How a call ended, by its `…_output` record. */
export function parseOutputResult(line: Line): CallResult {
  const headExitCode = HEAD_EXIT_CODE.exec(line.head)?.[1];
  if (headExitCode) return buildExitResult(Number(headExitCode));
  const text = getRawOutput(line.payload);
  const header = HEADER.exec(text)?.[0] ?? '';
  const code = EXIT_CODE.exec(header)?.[1] ?? asNumber(asObject(parseWrappedOutput(text)?.metadata).exit_code);
  if (code !== undefined) return buildExitResult(Number(code));
  const process = /Process running with session ID (\d+)/.exec(header)?.[1];
  if (process) return { outcome: 'running', process };
  if (/^(?:Wall time: [^\n]*\n)?(?:aborted|Script terminated)\b/.test(text)) return { outcome: 'interrupted' };
  return { outcome: FAILURE_PREFIX.test(text) ? 'failed' : 'ok' };
}

/** How a call ended, by its item or its legacy `…_end` event. */
export function parseItemResult({ status, exit_code: code, success, result }: JsonObject): CallResult {
  if (typeof code === 'number') return buildExitResult(code);
  if (status === 'in_progress' || status === 'inProgress') return { outcome: 'running' };
  const failed = status === 'failed' || status === 'declined' || success === false || asObject(result).isError === true;
  return { outcome: failed ? 'failed' : 'ok' };
}

export function buildExitResult(exitCode: number): CallResult {
  return { outcome: exitCode === 0 ? 'ok' : 'failed', exitCode };
}

export function getRawOutput({ output }: JsonObject): string {
  return extractText(asObject(output).content ?? output, '');
}

function parseWrappedOutput(text: string): JsonObject | undefined {
  return text.startsWith('{"output":') ? parseObject(text) : undefined;
}
