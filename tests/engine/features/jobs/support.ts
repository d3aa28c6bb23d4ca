import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';

/** Runs ccx in a home with `--json`, and returns the parsed output, exit code and stderr. */
export function createJobClient(home) {
  const run = async (args) => {
    const end = args.includes('--') ? args.indexOf('--') : args.length;
    const result = await home.ccx(args.toSpliced(end, 0, '--json'));
    expect(result.stdout, result.stderr).not.toBe('');
    return { value: JSON.parse(result.stdout), exitCode: result.exitCode, stderr: result.stderr };
  };
  return {
    json: async (...args) => (await run(args)).value,
    async delegate(...args) {
      const { value, ...commandResult } = await run(['delegate', ...args]);
      return { ...value, ...commandResult };
    },
  };
}

/** By command line and environment. For host tests, which have a process list of their own. */
export function findProcessesByText(text) {
  const flags = process.platform === 'darwin' ? ['-AEww'] : ['axeww'];
  const lines = execFileSync('ps', [...flags, '-o', 'command='], { encoding: 'utf8' }).split('\n');
  return lines.filter((line) => line.includes(text));
}

export const filterRunningPids = (pids) =>
  pids.filter((pid) =>
    /^\s*[^Z\s]/.test(execFileSync('sh', ['-c', `ps -o stat= -p ${pid} || true`], { encoding: 'utf8' })),
  );
