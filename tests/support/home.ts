import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { createSystemContext } from '../../src/engine/platform/context.ts';
import { getSelfCommand } from '../../src/engine/platform/install.ts';
import { findProgram } from '../../src/engine/platform/programs.ts';
import { enableRecovery } from '../../src/engine/workflows/history/enable-recovery.ts';

// PATH holds only these, so that an agent installed on this machine is never found.
const TOOLS =
  'sh bash zsh fish env git tmux cat ls ps lsof sleep mkdir rm mv cp ln chmod touch dirname basename readlink head tail grep sed tee tr cut wc sort id uname true false stty';

/** A temporary home with one git project in it, a clean environment, and the built ccx. */
export function makeHome(extraEnv = {}) {
  const dir = mkdtempSync(path.join(tmpdir(), 'h'));
  const bin = path.join(dir, 'bin');
  mkdirSync(bin);
  symlinkSync(process.execPath, path.join(bin, 'node'));
  for (const tool of TOOLS.split(' ')) {
    const toolPath = findProgram(createSystemContext(), tool);
    if (toolPath) symlinkSync(toolPath, path.join(bin, tool));
  }
  const env = {
    HOME: dir,
    PATH: bin,
    TMPDIR: tmpdir(),
    TMUX_TMPDIR: dir,
    LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
    TZ: 'UTC',
    GIT_CONFIG_NOSYSTEM: '1',
    // Otherwise ccx falls back to Terminal.app wherever a test has no terminal.
    ...(process.platform === 'darwin' && { SSH_CONNECTION: 'test' }),
    ...extraEnv,
  };

  const write = (file, content, mode = 0o644) => {
    const target = path.resolve(dir, file);
    mkdirSync(path.dirname(target), { recursive: true });
    writeFileSync(target, content, { mode });
    return target;
  };
  const git = (cwd, ...args) =>
    execFileSync('git', ['-c', 'user.name=Dev', '-c', 'user.email=dev@example.invalid', ...args], {
      cwd,
      env,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  const makeProject = (name) => {
    const projectDir = path.dirname(write(path.join('code', name, 'README.md'), '# Project\n'));
    git(projectDir, 'init', '-q', '-b', 'main');
    git(projectDir, 'add', '-A');
    git(projectDir, 'commit', '-qm', 'Start');
    return projectDir;
  };
  const project = makeProject('shop');

  return {
    dir,
    env,
    project,
    claudeDir: path.join(dir, '.claude'),
    codexDir: path.join(dir, '.codex'),
    ctx: enableRecovery(createSystemContext(env, project)),
    write,
    git,
    makeProject,
    read: (file) => readFileSync(path.resolve(dir, file), 'utf8'),
    /** Puts a stub program, written in JavaScript, on this home's PATH. */
    installStub(name, source) {
      // It may be a link to the machine's own program, which a write would follow.
      rmSync(path.join(bin, name), { force: true });
      return write(path.join(bin, name), `#!${process.execPath}\n${source}\n`, 0o755);
    },
    /** Runs the built ccx in the project. It never rejects: assert on `exitCode`. */
    ccx(args, options = {}) {
      const [node, launcher] = getSelfCommand();
      const defaults = { cwd: project, input: '', reject: false, extendEnv: false };
      return execa(node, [launcher, ...args], { ...defaults, ...options, env: { ...env, ...options.env } });
    },
  };
}
