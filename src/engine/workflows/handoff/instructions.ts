// The project's instructions that the source obeyed and that the receiver does not load by itself.
import path from 'node:path';
import type { AgentId } from '../../agents/agent.ts';
import type { Event } from '../../agents/events.ts';
import type { InstructionFile } from '../../agents/instructions.ts';
import { findCapability } from '../../agents/registry.ts';
import { cleanLine, cleanText, formatCodeBlock, formatInlineCode } from '../../core/digest/markup.ts';
import { getActiveHome, getSessionHome } from '../../core/homes/homes.ts';
import type { Session } from '../../core/sessions/session.ts';
import type { Context } from '../../platform/context.ts';
import { isExistingDirectory } from '../../platform/files.ts';
import { defineMessages } from '../../platform/language.ts';
import { canonicalizePath, isInside } from '../../platform/paths.ts';
import { readCheckout } from '../../platform/project.ts';

const t = defineMessages(
  {
    heading: 'Project instructions',
    introduction: 'These files applied to the previous session, and you do not load them automatically. Follow them.',
    notIncluded: 'Not included here; read them before you continue:',
    more: (count: number) => `and ${count} more`,
  },
  {
    heading: '项目说明',
    introduction: '以下文件适用于上一个会话，而你不会自动加载它们。请遵守其中的要求。',
    notIncluded: '以下文件未附上，请在继续之前阅读：',
    more: (count) => `另有 ${count} 个`,
  },
);

export interface ProjectInstruction {
  /** Relative to the receiver's directory if it is inside it. */
  readonly path: string;
  /** Not yet redacted. Undefined if the file may be private, so that only its path is sent. */
  readonly text: string | undefined;
}

interface Receiver {
  readonly agent: AgentId;
  readonly cwd: string;
}

const BLOCK_COMMENT = /^ {0,3}<!--[\s\S]*?(?:-->[ \t]*\n?|$(?![\s\S]))/gm;
const ONLY_IMPORTS = /^(?:@\S+(?:\s+|$))*$/;
/** Bounds the search for nested instructions in a very long session. */
const MAX_TOUCHED_FILES = 2000;

/** Reads the files as they are now, so that a handoff of a handoff holds no copy from the previous one. */
export function readProjectInstructions(
  ctx: Context,
  source: Session,
  events: readonly Event[],
  receiver: Receiver,
): ProjectInstruction[] {
  const cwd = canonicalizePath(receiver.cwd);
  const userHome = canonicalizePath(ctx.home);
  const scope = { userHome, touchedFiles: listTouchedFiles(events, receiver.cwd, cwd) };
  const listFiles = (agent: AgentId, directory: string, configDirectory: string): InstructionFile[] =>
    findCapability(
      agent,
      'instructions',
    )?.({ ...scope, cwd: directory, configDirectory: canonicalizePath(configDirectory) }) ?? [];

  // A session retains the instructions of the directory in which it started.
  const start = canonicalizePath(source.resumeCwd);
  const sourceCwd =
    isInside(cwd, start) && isExistingDirectory(start) && readCheckout(start).root === readCheckout(cwd).root
      ? start
      : cwd;
  const { dir: sourceHome } = getSessionHome(ctx, source);
  const obeyed = [...new Set([sourceCwd, cwd])].flatMap((directory) => listFiles(source.agent, directory, sourceHome));
  if (obeyed.length === 0) return [];
  const knownTexts = listFiles(receiver.agent, cwd, getActiveHome(ctx, receiver.agent, cwd).dir).flatMap((file) =>
    file.isOptional ? [] : normalizeText(file.text),
  );

  const { root } = readCheckout(cwd);
  return obeyed.flatMap((file) => {
    const text = normalizeText(file.text);
    if (ONLY_IMPORTS.test(text) || knownTexts.some((known) => `\n${known}\n`.includes(`\n${text}\n`))) return [];
    knownTexts.push(text);
    // A file directly in the user's home applies to every project, and a link can lead to any file.
    const realPath = canonicalizePath(file.path);
    const isShared = [file.directory, root].some(
      (directory) => !isInside(userHome, directory) && isInside(realPath, canonicalizePath(directory)),
    );
    return {
      path: isInside(file.path, cwd) ? path.relative(cwd, file.path) : file.path,
      text: isShared ? text : undefined,
    };
  });
}

/** A section of at most `maxBytes`: whole files, smallest first, while they fit, and the paths of the others. */
export function describeInstructions(
  instructions: readonly ProjectInstruction[],
  maxBytes: number,
  secrets: string[],
): string {
  if (instructions.length === 0) return '';
  const header = `## ${t.heading}\n\n${t.introduction}`;
  const files = instructions.map(({ path: file, text }) => {
    const name = formatInlineCode(cleanLine(file, 300));
    const secretKinds: string[] = [];
    // Fenced, so that nothing in it is read back as a turn.
    const block =
      text === undefined ? undefined : `${name}:\n${formatCodeBlock(cleanText(text, secretKinds), 'markdown')}`;
    return {
      name,
      block,
      secretKinds,
      extraBytes: block ? Buffer.byteLength(block) - Buffer.byteLength(name) : Number.POSITIVE_INFINITY,
    };
  });
  let remainingBytes = maxBytes - Buffer.byteLength(`${header}\n\n${t.notIncluded} ${t.more(files.length)}`);
  const named = files.filter(({ name }) => {
    remainingBytes -= Buffer.byteLength(name) + 2;
    return remainingBytes >= 0;
  });
  if (named.length === 0) return '';
  const included = new Set(
    named
      .toSorted((a, b) => a.extraBytes - b.extraBytes)
      .filter(({ extraBytes }) => {
        remainingBytes -= extraBytes;
        return remainingBytes >= 0;
      }),
  );
  for (const { secretKinds } of included) secrets.push(...secretKinds);
  const names = named.flatMap((file) => (included.has(file) ? [] : file.name));
  if (named.length < files.length) names.push(t.more(files.length - named.length));
  const blocks = named.flatMap((file) => (included.has(file) && file.block) || []);
  return [header, ...blocks, ...(names.length > 0 ? [`${t.notIncluded} ${names.join(', ')}`] : [])].join('\n\n');
}

/** The latest first. Paths under `cwd` are rewritten to be under `canonicalCwd`. */
function listTouchedFiles(events: readonly Event[], cwd: string, canonicalCwd: string): string[] {
  const files = new Set<string>();
  for (let index = events.length - 1; index >= 0 && files.size < MAX_TOUCHED_FILES; index -= 1) {
    const event = events[index];
    const file = event?.type === 'edit' ? event.path : event?.type === 'tool' ? event.detail : '';
    if (file.startsWith('/') && file.length < 1024) files.add(file);
  }
  return [...files].map((file) => (isInside(file, cwd) ? path.join(canonicalCwd, file.slice(cwd.length)) : file));
}

/** Comments are notes for maintainers, which one agent loads and another does not. */
function normalizeText(text: string): string {
  return text.replace(BLOCK_COMMENT, '').trim();
}
