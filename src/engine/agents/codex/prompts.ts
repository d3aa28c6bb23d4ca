// Separates what the user typed from what Codex's desktop app and IDE extension add to a prompt.
import { statSync } from 'node:fs';
import path from 'node:path';
import { ignoreErrors } from '../../platform/files.ts';
import { asArray, asObject, asString } from '../../platform/json.ts';
import { MAX_LINE_BYTES, readBytes } from '../../platform/lines.ts';
import { truncateOversizedText } from '../memory-limits.ts';
import { findRolloutHome } from './rollouts.ts';
import type { Content } from './timeline.ts';

interface Prompt {
  /** The request, after the user's comments on a diff, a page or a reply. */
  readonly typed: string;
  readonly pasted: string;
}

const CONTEXT_START = /^\s*(?:##? [^\n]*:\r?\n|<[\w-]+[ >])/;
const REQUEST_HEADING = /^## My request(?: for \w+)?:(?:\r?\n|$)/gm;
const PASTED_FILE = /^## (.*): (.*[\\/]attachments[\\/]([\w-]+)[\\/](pasted-text(?:-\d+)?\.txt))\r?$/gm;
const COMMENT_HEADING = /^## (?:User )?Comment \d+\r?\n/m;
const PLAN_PROMPT = /^(?:PLEASE IMPLEMENT THIS PLAN:|A previous agent produced the plan below[^\n]*)\n(?=\s*\S)/;
const AUTOMATION_PROMPT = /^(?:Automation: [^\n]*\nAutomation ID: |<heartbeat>\s*<automation_id>)/;

/** `rollout` locates the directory in which long pastes are stored. */
export function parsePrompt(text: string, rollout: string): Prompt {
  const heading = CONTEXT_START.test(text) ? [...text.matchAll(REQUEST_HEADING)].at(-1) : undefined;
  if (!heading) return { typed: text, pasted: '' };
  const context = text.slice(0, heading.index);
  const pastes = Array.from(context.matchAll(PASTED_FILE), ([, preview, file = '', id = '', name = '']) => {
    const home = findRolloutHome(rollout);
    return (home && readPaste(path.join(home, 'attachments', id, name))) ?? readPaste(file) ?? `${preview} (${file})`;
  });
  const request = text.slice(heading.index + heading[0].length);
  return {
    typed: [...parseComments(context), ...parseAnnotations(context), request].join('\n\n'),
    pasted: pastes.join('\n\n'),
  };
}

/** The event for a prompt that the user did not write: a plan that they approved, or an automation's instructions. */
export function parseGeneratedPrompt(text: string): Content | undefined {
  if (PLAN_PROMPT.test(text)) return { type: 'plan', text: text.replace(PLAN_PROMPT, '').trim(), approved: true };
  return AUTOMATION_PROMPT.test(text) ? { type: 'message', from: 'automation', text } : undefined;
}

function readPaste(file: string): string | undefined {
  return ignoreErrors(() => {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MAX_LINE_BYTES) return undefined;
    return truncateOversizedText(new TextDecoder().decode(readBytes(file, 0, stats.size)));
  });
}

/** Each as "FILE:LINES: COMMENT". The diff or page excerpt before it is not the user's. */
function parseComments(context: string): string[] {
  return context
    .split(COMMENT_HEADING)
    .slice(1)
    .flatMap((section) => {
      const comment = section
        .split(/^Comment:\r?\n/m)[1]
        ?.split(/^(?:# .*:\r?$|<[\w-]+-context[ >])/m)[0]
        ?.trim();
      const location = [/^File: (.*)/m, /^Lines: (.*)/m].flatMap((field) => field.exec(section)?.[1] ?? []).join(':');
      return comment ? [location, comment].filter(Boolean).join(': ') : [];
    });
}

/** Each as the quoted part of a reply, then the user's note on it. */
function parseAnnotations(context: string): string[] {
  const json = context.split(/^<\/?response-annotations>/m)[1];
  return asArray(json && ignoreErrors(() => JSON.parse(json)))
    .map(asObject)
    .flatMap(({ text, annotation }) =>
      asString(annotation) ? `${(asString(text) ?? '').replace(/^/gm, '> ')}\n${annotation}` : [],
    );
}
