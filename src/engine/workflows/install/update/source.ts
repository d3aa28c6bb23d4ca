import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Context } from '../../../platform/context.ts';
import { UserError } from '../../../platform/errors.ts';
import { tryReadObject } from '../../../platform/files.ts';
import { asString } from '../../../platform/json.ts';
import { redact } from '../../../platform/redact.ts';
import { t } from './messages.ts';
import { buildNetworkEnvironment } from './proxy.ts';

/** The URL, branch or tag, and commit of an install from git. The first one is written by scripts/prepare.mjs. */
export const ORIGIN_FILE = 'origin.json';

const NETWORK_TIMEOUT_MS = 60_000;

export interface Update {
  /** How ccx was installed. */
  readonly method: 'clone' | 'git';
  /** The upstream branch, or the git URL with its `#ref`. */
  readonly source: string;
  /** Commits. */
  readonly current: string;
  readonly latest: string;
  readonly available: boolean;
}

/** Checks the install source of the ccx in `root` for a newer commit. */
export async function findUpdate(ctx: Context, root: string): Promise<Update> {
  const env = await buildNetworkEnvironment(ctx);
  const runGit = async (hint: string, ...args: string[]): Promise<string> => {
    const { ok, stdout, stderr } = await ctx.run(['git', ...args], { cwd: root, env, timeoutMs: NETWORK_TIMEOUT_MS });
    if (!ok) throw new UserError(t.checkFailed(redact(stderr.trim().split('\n')[0] ?? '')), hint);
    return stdout.trim();
  };

  if (existsSync(path.join(root, '.git'))) {
    const source = await runGit(t.trackABranch(root), 'rev-parse', '--abbrev-ref', '@{upstream}');
    await runGit(t.checkNetwork, 'fetch', '--quiet');
    const [current = '', latest = ''] = (await runGit('', 'rev-parse', 'HEAD', '@{upstream}')).split('\n');
    const behindCount = await runGit('', 'rev-list', '--count', 'HEAD..@{upstream}');
    return { method: 'clone', source, current, latest, available: behindCount !== '0' };
  }

  const origin = tryReadObject(path.join(root, ORIGIN_FILE));
  const [url, ref, current] = [asString(origin.url), asString(origin.ref), asString(origin.commit)];
  if (!url || !current) throw new UserError(t.unknownOrigin, t.passFrom);
  // In the order that `git clone --branch` tries them; `^{}` is the commit of an annotated tag.
  const names = ref ? [`refs/heads/${ref}`, `refs/tags/${ref}^{}`, `refs/tags/${ref}`] : ['HEAD'];
  const rows = (await runGit(t.checkNetwork, 'ls-remote', '--', url, ...names))
    .split('\n')
    .map((row) => row.split('\t'));
  const source = ref ? `${url}#${ref}` : url;
  const [latest] = names.flatMap((name) => rows.find((row) => row[1] === name)?.[0] ?? []);
  if (!latest) throw new UserError(t.missingRef(redact(source)), t.passFrom);
  return { method: 'git', source, current, latest, available: latest !== current };
}
