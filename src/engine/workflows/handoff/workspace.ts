import { AGENT_IDS } from '../../agents/registry.ts';
import { joinParagraphs } from '../../core/digest/digest.ts';
import { cleanLine, formatCodeBlock, formatInlineCode } from '../../core/digest/markup.ts';
import type { Context } from '../../platform/context.ts';
import { isExistingDirectory } from '../../platform/files.ts';
import { GIT_OPTIONS, GIT_VARIABLES } from '../../platform/git.ts';
import { canonicalizePath } from '../../platform/paths.ts';
import { t } from './messages.ts';
import { listListeners } from './ports.ts';

const GIT_TIMEOUT_MS = 4000;

type Listing = keyof typeof t.listings;

/** In order of priority for the byte budget. Each ends in a line break. */
const GIT_COMMANDS: Readonly<Record<Exclude<Listing, 'ports'>, string>> = {
  status: 'status --porcelain=v1 --branch --untracked-files=normal',
  commits: 'log -8 --no-show-signature --format="%h %s"',
  diff: 'diff-index --stat=120 --stat-graph-width=1 --no-ext-diff --no-textconv -M HEAD --',
  worktrees: 'worktree list',
  stashes: 'stash list -8 --no-show-signature --format="%gd %gs"',
};
// Starting a program from Node costs more than these commands do, so one shell starts them all.
const GIT_SCRIPT = Object.values(GIT_COMMANDS)
  .map((command) => `git ${GIT_OPTIONS.join(' ')} -c color.ui=false ${command}; printf '\\0'`)
  .join('; ');

/** The current state of a directory. Its text is not yet redacted. */
export interface Workspace {
  readonly cwd: string;
  readonly missing?: boolean;
  readonly branch?: string;
  /** The upstream branch with its ahead and behind counts. */
  readonly tracking?: string;
  readonly head?: string;
  readonly listings: Readonly<Partial<Record<Listing, readonly string[]>>>;
}

/** Never throws: output that git does not produce before the timeout is omitted. It takes no lock that a timeout could leave behind. */
export async function readWorkspace(ctx: Context, cwd: string): Promise<Workspace> {
  if (!isExistingDirectory(cwd)) return { cwd, missing: true, listings: {} };
  const env = { ...ctx.env, ...GIT_VARIABLES, LC_ALL: 'C' };
  const [{ stdout }, listeners] = await Promise.all([
    ctx.run(['sh', '-c', GIT_SCRIPT], { cwd, env, timeoutMs: GIT_TIMEOUT_MS }),
    listListeners(ctx, canonicalizePath(cwd)),
  ]);
  const [[heading = '', ...status] = [], commits = [], diff = [], worktrees = [], stashes = []] = stdout
    .split('\0')
    .map((output) => output.split('\n').filter(Boolean));
  const [, branch, tracking] = /^## (?:No commits yet on )?(.+?)(?:\.\.\.(.+))?$/.exec(heading) ?? [];
  // The agents' own listening ports are unrelated to the task.
  const servers = listeners.filter(({ program }) => !AGENT_IDS.some((agent) => program.startsWith(agent)));
  const ports = servers.map(({ port, program }) => `${port} ${program}`);
  const listings = { status, ports, commits, diff, worktrees: worktrees.length > 1 ? worktrees : [], stashes };
  return { cwd, branch, tracking, head: commits[0]?.split(' ')[0], listings };
}

/** The workspace as Markdown, with its listings truncated to about `maxBytes`. `sourceDirectory` is the conversation's cwd. */
export function describeWorkspace(workspace: Workspace, sourceDirectory: string, maxBytes: number): string {
  const formatCode = (text: string | undefined): string | undefined => text && formatInlineCode(cleanLine(text, 300));
  const { cwd, missing, branch, tracking, head, listings } = workspace;
  const details = [
    t.directory(formatCode(cwd) ?? ''),
    missing && t.directoryMissing,
    branch && t.branch(formatCode(branch) ?? '', formatCode(tracking), formatCode(head)),
    branch && listings.status?.length === 0 && t.clean,
    canonicalizePath(sourceDirectory) !== canonicalizePath(cwd) && t.otherDirectory(formatCode(sourceDirectory) ?? ''),
  ];
  let remainingBytes = maxBytes;
  const parts = (Object.entries(listings) as [Listing, readonly string[]][]).map(([name, allLines]) => {
    const lines: string[] = [];
    const reservedBytes = remainingBytes / 2;
    remainingBytes -= allLines.length ? Buffer.byteLength(t.listings[name]) + 32 : 0;
    for (const line of allLines) {
      // The two columns of a status mean staged and unstaged, so its spaces are preserved.
      const text = name === 'status' ? line.slice(0, 3) + cleanLine(line.slice(3), 200) : cleanLine(line, 200);
      if (remainingBytes - Buffer.byteLength(text) < reservedBytes) break;
      remainingBytes -= Buffer.byteLength(text) + 1;
      lines.push(text);
    }
    if (lines.length === 0) return '';
    if (lines.length < allLines.length) lines.push(t.moreLines(allLines.length - lines.length));
    return `${t.listings[name]}\n${formatCodeBlock(lines.join('\n'))}`;
  });
  return joinParagraphs([`## ${t.workspace}`, details.filter(Boolean).join(' '), ...parts]);
}
