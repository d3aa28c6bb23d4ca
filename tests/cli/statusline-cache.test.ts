import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { getLauncherPath } from '../../src/engine/workflows/install/setup/launcher.ts';
import { makeHome } from '../support/home.ts';
import { PERMISSION_PROMPT, startProcess, writeClaudeState } from '../support/live.ts';
import { createSavedSession } from '../support/sessions.ts';
import { buildStatusLineInput } from '../support/usage.ts';

const MARKER = 'from the cache';
/** Some shells compare file times in whole seconds. */
const FILE_TIME_RESOLUTION_MS = process.platform === 'linux' ? 100 : 1100;

test('the launcher repeats a status line only until its input, a state or a process changes, or it expires', async () => {
  const home = makeHome();
  await home.ccx(['setup', '--yes']);
  const other = createSavedSession(home, 'claude', 'Drop the $HOME index');
  const { pid, stop } = await startProcess('sh', '-c', 'echo ready; read -r _');
  writeClaudeState(home, other, { pid });
  const resetsAt = Date.now() + 3_600_000;
  let duration = 0;
  const render = async ({ elapsedMs = 1000, columns = '200', ...fields } = {}) => {
    duration += elapsedMs;
    const input = buildStatusLineInput({ resetsAt, cost: { total_duration_ms: duration }, ...fields });
    const env = { ...home.env, PATH: '/nowhere', COLUMNS: columns };
    return (await home.ctx.run([getLauncherPath(home.ctx), 'statusline'], { env, input })).stdout;
  };
  /** Renders a line in Node, and marks its cached copy. */
  const markCachedLine = async () => {
    await render({ elapsedMs: 10_000 });
    await sleep(FILE_TIME_RESOLUTION_MS);
    const text = await render({ elapsedMs: 10_000 });
    const file = '.ccx/ccx-cache/status-lines/s1';
    home.write(file, `${home.read(file)}${MARKER}\n`);
    expect(await render()).toBe(`${text}${MARKER}\n`);
    return text;
  };

  const text = await markCachedLine();
  expect(await render({ elapsedMs: 5000 })).toBe(text);
  await markCachedLine();
  expect(await render({ columns: '199' })).toBe(text);
  await markCachedLine();
  expect(await render({ effort: { level: 'low' } })).toBe(text.replace('high', 'low'));
  await markCachedLine();
  writeClaudeState(home, other, { pid, ...PERMISSION_PROMPT });
  expect(await render()).toContain('1 waiting: Drop the $HOME index');
  await markCachedLine();
  await stop();
  expect(await render()).toBe(text);
});
