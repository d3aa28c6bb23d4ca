import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';

/** Starts a process that is killed after the test. It is ready once it has printed a line. */
export async function startProcess(program, ...args) {
  const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'ignore'], detached: true });
  const stop = async () => {
    if (child.exitCode !== null || child.signalCode !== null) return;
    process.kill(-child.pid, 'SIGKILL');
    await once(child, 'exit');
  };
  onTestFinished(stop);
  await once(child.stdout, 'data');
  return { pid: child.pid, stop, stdin: child.stdin, stdout: child.stdout };
}

/** Reports `session` as open in Claude Code, in this process unless `record` has a pid. */
export function writeClaudeState(home, session, record = {}) {
  const name = Number.parseInt(session.id.slice(0, 6), 16);
  const fields = { pid: process.pid, sessionId: session.id, status: 'idle', statusUpdatedAt: Date.now(), ...record };
  home.write(`.claude/sessions/${name}.json`, JSON.stringify(fields));
}

export const PERMISSION_PROMPT = { status: 'waiting', waitingFor: 'permission prompt' };

/** Holds a thread's lock as Codex does, which needs Linux's `flock` program. A line on its stdin starts a child process. */
export function lockCodexThread(home, session) {
  const file = home.write(`.codex/thread-writer-locks/${session.id}.lock`, '');
  const script = 'echo locked; while read -r _; do (echo started; exec sleep 600) 3>&- & done';
  return startProcess('flock', '--no-fork', file, 'sh', '-c', script);
}

/** Appends `[type, payload]` pairs to a rollout. */
export function appendRecords(session, records, time = Date.now()) {
  const timestamp = new Date(time).toISOString();
  appendFileSync(
    session.path,
    records.map(([type, payload]) => `${JSON.stringify({ timestamp, type, payload })}\n`).join(''),
  );
}
