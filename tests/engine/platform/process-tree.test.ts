import { mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { spawn } from '@lydell/node-pty';
import { expect, onTestFinished, test, vi } from 'vitest';
import { hasProc } from '../../../src/engine/platform/proc.ts';
import { readProcessDirectories, readProcessTree } from '../../../src/engine/platform/process-tree.ts';
import { makeHome } from '../../support/home.ts';

vi.mock('../../../src/engine/platform/proc.ts', { spy: true });

test.for(['/proc', 'ps and lsof'])(
  "a process's tty, arguments, variables and directory are read from %s",
  async (source, { skip }) => {
    skip(source === '/proc' && process.platform !== 'linux');
    vi.mocked(hasProc).mockReturnValue(source === '/proc');
    const home = makeHome({ PANE_SOCKET: '/run/my socket,12,0' });
    const directory = path.join(home.dir, 'Program Files 程序');
    mkdirSync(directory);
    symlinkSync(process.execPath, path.join(directory, 'agent'));
    const argv = [path.join(directory, 'agent'), home.write('idle.js', 'console.log(1); process.stdin.resume();')];
    const startTime = Date.now();
    const child = spawn(argv[0], argv.slice(1), { cwd: directory, env: home.env });
    onTestFinished(() => child.kill());
    await new Promise((resolve) => child.onData(resolve));

    const entry = (await readProcessTree(home.ctx)).get(child.pid);
    expect(entry).toMatchObject({ parentPid: process.pid, tty: child.ptsName });
    expect(Math.abs(entry.startedAt - startTime)).toBeLessThan(5000);
    expect(entry.readArguments()).toEqual(argv);
    expect(await entry.readEnvironment()).toMatchObject({ PANE_SOCKET: '/run/my socket,12,0', HOME: home.dir });
    expect((await readProcessDirectories(home.ctx, [child.pid])).get(child.pid)).toBe(directory);
  },
);
