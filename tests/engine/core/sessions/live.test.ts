import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, utimesSync } from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { readOpenSessions } from '../../../../src/engine/core/sessions/live.ts';
import { makeHome } from '../../../support/home.ts';
import {
  appendRecords,
  lockCodexThread,
  PERMISSION_PROMPT,
  startProcess,
  writeClaudeState,
} from '../../../support/live.ts';
import { createSampleSession, createSavedSession } from '../../../support/sessions.ts';

const system = vi.hoisted(() => ({ hasProc: true }));
// Only ccx loses /proc. `ps` and `lsof` are the real programs.
vi.mock('node:fs', async (importOriginal) => {
  const fs = await importOriginal();
  const hideProc =
    (read) =>
    (file, ...rest) =>
      read(!system.hasProc && String(file).startsWith('/proc') ? `/missing${file}` : file, ...rest);
  return {
    ...fs,
    existsSync: hideProc(fs.existsSync),
    readFileSync: hideProc(fs.readFileSync),
    readdirSync: hideProc(fs.readdirSync),
  };
});

const isLinux = process.platform === 'linux';
const readState = async (home, session) => (await readOpenSessions(home.ctx)).get(session.id)?.state ?? 'closed';
const SHELL_CALL = { type: 'function_call', name: 'exec_command', call_id: 'call-1', arguments: '{}' };
const buildScriptCall = (input) => ({ type: 'custom_tool_call', name: 'exec', call_id: 'call-1', input });

/** A locked thread whose turn has had `call` pending for two minutes. */
async function openThreadAtCall(home, call, context = {}, laterRecords = [['token_usage_record', {}]]) {
  const session = createSavedSession(home, 'codex', 'Rename the column');
  const holder = await lockCodexThread(home, session);
  const turn = [
    ['event_msg', { type: 'task_started' }],
    ['turn_context', { approval_policy: 'on-request', ...context }],
  ];
  appendRecords(session, [...turn, ['response_item', call], ...laterRecords], Date.now() - 120_000);
  return { session, holder };
}

test.each([
  [{ status: 'busy' }, 'working'],
  [{ status: 'idle' }, 'idle'],
  [PERMISSION_PROMPT, 'waiting'],
  [{ status: 'waiting', waitingFor: 'input needed' }, 'waiting'],
  [{ status: 'waiting', waitingFor: 'sandbox request' }, 'waiting'],
  [{ status: 'waiting', waitingFor: 'dialog open' }, 'idle'],
])('the Claude Code record %o is %s', async (record, expected) => {
  const home = makeHome();
  const session = createSavedSession(home, 'claude', 'Rename the column');
  writeClaudeState(home, session, record);
  expect(await readState(home, session)).toBe(expected);
});

test.runIf(isLinux).each(['claude', 'codex'])('an open %s session is limited until its limit resets', async (agent) => {
  const home = makeHome();
  const resetsAt = Date.now() + 3_600_000;
  const session = createSampleSession(home, agent).addRequest('Rename the column').addUsageLimit(resetsAt).save();
  await (agent === 'claude' ? writeClaudeState(home, session) : lockCodexThread(home, session));
  expect(await readState(home, session)).toBe('limited');
  expect(await readState({ ctx: { ...home.ctx, now: () => resetsAt + 1000 } }, session)).toBe('idle');
});

describe.runIf(isLinux).each([{ hasProc: true }, { hasProc: false }])('with hasProc = $hasProc', ({ hasProc }) => {
  const createHome = () => {
    system.hasProc = hasProc;
    onTestFinished(() => {
      system.hasProc = true;
    });
    return makeHome();
  };

  test('a Claude Code session is open only while the process with its start time runs', async () => {
    const home = createHome();
    const session = createSavedSession(home, 'claude', 'Rename the column');
    const { pid, stop } = await startProcess('sh', '-c', 'echo ready; read -r _');
    const command = hasProc ? `cut -d' ' -f22 /proc/${pid}/stat` : `LC_ALL=C TZ=UTC ps -o lstart= -p ${pid}`;
    const procStart = execFileSync('sh', ['-c', command], { encoding: 'utf8' }).trim();
    writeClaudeState(home, session, { pid, procStart: hasProc ? '1' : 'Sun Mar  1 08:00:00 2020' });
    expect(await readState(home, session)).toBe('closed');
    writeClaudeState(home, session, { pid, procStart });
    expect((await readOpenSessions(home.ctx)).get(session.id)).toMatchObject({ state: 'idle', pid });
    await stop();
    expect(await readState(home, session)).toBe('closed');
  });

  test('a Codex call is waiting until it starts a process, and the thread closes with its holder', async () => {
    const home = createHome();
    const { session, holder } = await openThreadAtCall(home, SHELL_CALL);
    expect((await readOpenSessions(home.ctx)).get(session.id)).toMatchObject({ state: 'waiting', pid: holder.pid });
    holder.stdin.write('\n');
    await once(holder.stdout, 'data');
    expect(await readState(home, session)).toBe('working');
    await holder.stop();
    await expect.poll(() => readState(home, session)).toBe('closed');
  });
});

test.runIf(isLinux).each([
  ['a script that only patches', 'waiting', buildScriptCall('await tools.apply_patch("…")')],
  [
    'a script that sleeps',
    'working',
    buildScriptCall('await tools.exec_command({}); await new Promise((r) => setTimeout(r, 9))'),
  ],
  ['a call to a server', 'working', { ...SHELL_CALL, name: 'mcp__docs__search' }],
  ['a turn that never asks', 'working', SHELL_CALL, { approval_policy: 'never' }],
  ['a turn with an automatic reviewer', 'working', SHELL_CALL, { approvals_reviewer: 'auto_review' }],
  ['a response that is still streaming', 'working', SHELL_CALL, {}, []],
  ['a question', 'waiting', { ...SHELL_CALL, name: 'request_user_input' }, { approval_policy: 'never' }],
])('without a daemon, %s is %s', async (_, expected, ...turn) => {
  const home = makeHome();
  expect(await readState(home, (await openThreadAtCall(home, ...turn)).session)).toBe(expected);
});

test.runIf(isLinux)('a thread that was killed during a turn is idle once it is resumed', async () => {
  const home = makeHome();
  const { session } = await openThreadAtCall(home, SHELL_CALL);
  const lockFile = `${home.codexDir}/thread-writer-locks/${session.id}.lock`;
  const setLoadTime = (time) => utimesSync(lockFile, time / 1000, time / 1000);
  expect(await readState(home, session)).toBe('waiting');
  setLoadTime(Date.now() + 60_000);
  expect(await readState(home, session)).toBe('idle');

  setLoadTime(Date.now() - 60_000);
  appendRecords(session, [['event_msg', { type: 'thread_settings_applied' }]]);
  expect(await readState(home, session)).toBe('idle');
  appendRecords(session, [['event_msg', { type: 'task_started' }]]);
  expect(await readState(home, session)).toBe('working');
});

test.runIf(isLinux)('a call to a server is waiting from its permission hook until it completes', async () => {
  const home = makeHome();
  const { session } = await openThreadAtCall(home, buildScriptCall('await tools.mcp__docs__search({})'));
  expect(await readState(home, session)).toBe('working');
  const input = JSON.stringify({ hook_event_name: 'PermissionRequest', session_id: session.id });
  expect((await home.ccx(['hook', 'codex'], { input })).stdout).toBe('');
  expect(await readState(home, session)).toBe('waiting');
  appendRecords(session, [['event_msg', { type: 'item_completed', item: { type: 'McpToolCall' } }]]);
  expect(await readState(home, session)).toBe('working');
});

test.runIf(isLinux)("the daemon's status takes precedence, and the rollout is used if it does not reply", async () => {
  const home = makeHome();
  const { session, holder } = await openThreadAtCall(home, { ...SHELL_CALL, name: 'mcp__docs__search' });
  home.write('.codex/app-server-daemon/daemon.pid', JSON.stringify({ pid: holder.pid }));
  expect(await readState(home, session)).toBe('working');

  let status = { type: 'active', activeFlags: ['waitingOnApproval'] };
  mkdirSync(`${home.codexDir}/app-server-control`);
  const server = createServer().listen(`${home.codexDir}/app-server-control/app-server-control.sock`);
  onTestFinished(() => void server.close());
  new WebSocketServer({ server }).on('connection', (socket) =>
    socket.on('message', (data) => {
      const { id } = JSON.parse(data);
      if (id && status) socket.send(JSON.stringify({ id, result: { thread: { status } } }));
    }),
  );
  await expect
    .poll(async () => (await readOpenSessions(home.ctx)).get(session.id), { timeout: 10_000 })
    .toMatchObject({ state: 'waiting', daemonPid: holder.pid });
  status = undefined;
  expect(await readState(home, session)).toBe('working');

  // Without a pending call the rollout is unambiguous, so the daemon is not queried.
  status = { type: 'active', activeFlags: ['waitingOnApproval'] };
  appendRecords(session, [['response_item', { type: 'function_call_output', call_id: 'call-1' }]]);
  expect(await readState(home, session)).toBe('working');
});
