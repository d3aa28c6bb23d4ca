import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readFileSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import path from 'node:path';
import type { AgentId } from '../src/engine/agents/agent.ts';
import { AGENT_IDS, loadCapability } from '../src/engine/agents/registry.ts';
import type { SampleSession } from '../src/engine/agents/sample.ts';
import { isInside } from '../src/engine/platform/paths.ts';
import { createMockEnvironment, prepareAgents } from '../tests/hosts/support/logins.ts';
import { makeHome } from '../tests/support/home.ts';
import { fillSession, TASK_FIXTURE, writeTaskSession } from './sessions.ts';
import { createTextGenerator } from './text-generator.ts';

const MB = 1e6;
const DAY_MS = 86_400_000;

export const HOMES = {
  small: { sessions: 20, bytes: 10 * MB, projects: 3, huge: false },
  heavy: { sessions: 2000, bytes: 1500 * MB, projects: 40, huge: true },
  wide: { sessions: 20_000, bytes: 1500 * MB, projects: 400, huge: false },
};

interface TaskSession {
  readonly agent: AgentId;
  readonly size: '2 MB' | '200 MB';
  readonly id: string;
  /** Absent in a home that the benchmark did not write. */
  readonly sample?: SampleSession;
}

export interface Home {
  readonly dir: string;
  readonly project: string;
  readonly env: Record<string, string>;
  readonly taskSessions: readonly TaskSession[];
  readonly facts: readonly string[];
  readonly forbidden: readonly string[];
  readonly words: { readonly rare: string; readonly common: string };
}

/** A temporary home of synthetic sessions, in which the real agents are signed in to the mock model. */
export function generateHome(name: keyof typeof HOMES, seed: number, modelUrl: string): Home {
  const { sessions, bytes, projects, huge } = HOMES[name];
  const home = makeHome();
  const text = createTextGenerator(seed);
  const dirs = { claude: home.claudeDir, codex: home.codexDir };
  home.git(home.project, 'checkout', '-qb', TASK_FIXTURE.branch);
  home.write(path.join(home.project, TASK_FIXTURE.untrackedFile), '');

  const sizes = huge ? (['2 MB', '200 MB'] as const) : (['2 MB'] as const);
  const taskSessions = sizes.flatMap((size) =>
    AGENT_IDS.map((agent) => {
      const sample = loadCapability(agent, 'fixtures')({ dir: dirs[agent], cwd: home.project, title: `Tides ${size}` });
      writeTaskSession(sample, text, Number.parseInt(size, 10) * MB);
      if (agent === 'claude') appendLastPrompt(sample);
      return { agent, size, id: sample.id, sample };
    }),
  );

  const directories = Array.from({ length: projects }, (_, index) =>
    path.join(home.dir, 'code', `${text.generateWord()}-${index}`),
  );
  for (const directory of directories) mkdirSync(path.join(directory, '.git'), { recursive: true });
  const weights = Array.from({ length: sessions - taskSessions.length }, () => 200 ** (text.random() ** 2));
  const remainingBytes = bytes - taskSessions.reduce((sum, entry) => sum + entry.sample.bytes, 0);
  const bytesPerWeight = remainingBytes / weights.reduce((sum, weight) => sum + weight);
  for (const [index, weight] of weights.entries()) {
    const agent = index % 2 ? 'codex' : 'claude';
    const session = loadCapability(
      agent,
      'fixtures',
    )({
      dir: dirs[agent],
      cwd: directories[Math.floor(text.random() ** 2 * projects)] ?? home.project,
      kind: text.random() < 0.1 ? 'headless' : 'interactive',
      at: Date.now() - Math.round((0.05 + text.random() ** 1.6 * 180) * DAY_MS),
    });
    fillSession(session, text, weight * bytesPerWeight);
    if (agent === 'claude') appendLastPrompt(session);
  }
  const words = { rare: TASK_FIXTURE.rareWord, common: text.commonWord };
  return { ...installAgents(home, home.dir, home.project, modelUrl), taskSessions, ...TASK_FIXTURE, words };
}

/** Claude Code's CLI ends a turn with this record. A transcript without it is searched in full for its title. */
function appendLastPrompt({ id, path: file }: SampleSession): void {
  const { atime, mtime } = statSync(file);
  appendFileSync(file, `${JSON.stringify({ type: 'last-prompt', lastPrompt: 'go on', sessionId: id })}\n`);
  utimesSync(file, atime, mtime);
}

/** The home that the reference corpus generator in `directory` writes. Its paths are under /home/dev, so it is mounted there. */
export function mountCorpusHome(directory: string, seed: number, modelUrl: string, story?: string): Home {
  if ([process.cwd(), process.execPath].some((entry) => isInside(entry, '/home'))) {
    throw new Error('--corpus hides /home while it runs, so the checkout and Node must be outside /home.');
  }
  const tools = makeHome();
  const out = path.join(tools.dir, 'corpus');
  const options = ['--seed', String(seed), ...(story ? ['--story', story] : [])];
  execFileSync(process.execPath, [path.join(directory, 'make-corpus.mjs'), out, ...options]);
  execFileSync('sh', ['-c', 'mount -t tmpfs tmpfs /home && mkdir /home/dev && mount --bind "$0" /home/dev', out]);
  const key = JSON.parse(readFileSync(`${out}.key.json`, 'utf8'));
  const sessions = Object.values<{ agent: AgentId; id: string; bytes: number; cwd: string }>(key.sessions);
  const listNeedles = (list: { needle: string }[]): string[] => list.map(({ needle }) => needle);
  return {
    ...installAgents(tools, '/home/dev', sessions[0]?.cwd ?? '', modelUrl),
    taskSessions: sessions.map(({ agent, id, bytes }) => ({ agent, id, size: bytes > 100 * MB ? '200 MB' : '2 MB' })),
    facts: listNeedles(key.facts),
    forbidden: listNeedles(key.forbidden),
    words: { rare: key.search.rare, common: 'checked' },
  };
}

function installAgents(
  tools: ReturnType<typeof makeHome>,
  dir: string,
  project: string,
  url: string,
): Pick<Home, 'dir' | 'project' | 'env'> {
  const hosts = process.env.CCX_TEST_HOSTS_BIN;
  if (!hosts) throw new Error('Run this with npm run bench, which installs the agents and disables the network.');
  for (const agent of AGENT_IDS) symlinkSync(path.join(hosts, agent), path.join(tools.dir, 'bin', agent));
  prepareAgents(dir, url, { trusted: [project] });
  return { dir, project, env: { ...tools.env, HOME: dir, TERM: 'xterm-256color', ...createMockEnvironment(dir, url) } };
}
