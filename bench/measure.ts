import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { readText } from '../src/engine/platform/files.ts';
import { getSelfCommand } from '../src/engine/platform/install.ts';
import type { Home } from './homes.ts';

/** A case stops repeating once it has taken this long. */
const CASE_TIMEOUT_MS = 2000;
const PEAK_PROBE = path.join(import.meta.dirname, 'peak.cjs');

export interface Measurement {
  readonly name: string;
  readonly ms?: number;
  /** `node -e 0`, timed between this case's runs. */
  readonly nodeMs?: number;
  readonly peakMB?: number;
  /** A result that is not a duration. */
  readonly text?: string;
}

export interface Case {
  readonly input?: string;
  /** Runs before each run, and is not timed. */
  readonly before?: () => unknown;
  /** Receives each run's output, and throws if it shows that the work was not done. */
  readonly after?: (stdout: string) => unknown;
  readonly runs?: number;
}

export const buildCcxCommand = (...args: string[]): string[] => [...getSelfCommand(), ...args];

export function getMedian(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** Times programs in one home, and records the measurements. */
export class Bench {
  readonly measurements: Measurement[] = [];
  readonly home: Home;
  readonly runs: number;
  readonly nameFilter: RegExp;

  constructor(home: Home, runs: number, nameFilter: RegExp) {
    this.home = home;
    this.runs = runs;
    this.nameFilter = nameFilter;
  }

  /** Runs a program to completion. A failure aborts the benchmark, since an early exit would be measured as fast. */
  async run([program = '', ...args]: readonly string[], input = '', env = {}): Promise<{ ms: number; stdout: string }> {
    const start = performance.now();
    const child = spawn(program, args, { cwd: this.home.project, env: { ...this.home.env, ...env } });
    child.stdin.on('error', () => {}).end(input);
    const [stdout, stderr, [code]] = await Promise.all([
      readAll(child.stdout),
      readAll(child.stderr),
      once(child, 'close'),
    ]);
    if (code !== 0) throw new Error(`${args.join(' ')} exited with code ${code}: ${stderr}${stdout.slice(-2000)}`);
    return { ms: performance.now() - start, stdout };
  }

  /** Times a command. A first run warms the caches and reports the peak memory. It counts only if it is the only run. */
  async timeCommand(
    name: string,
    argv: readonly string[] | (() => string[]),
    { input, before, after, runs }: Case = {},
  ): Promise<void> {
    if (!this.nameFilter.test(name)) return;
    const runOnce = async (env = {}): Promise<number> => {
      await before?.();
      const { ms, stdout } = await this.run(typeof argv === 'function' ? argv() : argv, input, env);
      await after?.(stdout);
      return ms;
    };
    const probed = await this.measurePeakMemory(runOnce);
    if (runs === 0 || probed.result > CASE_TIMEOUT_MS)
      await this.repeat(name, async () => probed.result, 1, probed.peakMB);
    else await this.repeat(name, runOnce, runs, probed.peakMB);
  }

  /** Records the median of what `runOnce` returns, in milliseconds. */
  async repeat(name: string, runOnce: () => Promise<number>, runs = this.runs, peakMB?: number): Promise<void> {
    const times: number[] = [];
    const baselineTimes: number[] = [];
    const timeNode = async (): Promise<number> =>
      baselineTimes.push((await this.run([process.execPath, '-e', '0'])).ms);
    for (let elapsedMs = 0; times.length < runs && elapsedMs < CASE_TIMEOUT_MS; elapsedMs += times.at(-1) ?? 0) {
      await timeNode();
      times.push(await runOnce());
    }
    while (baselineTimes.length < this.runs) await timeNode();
    this.add({ name, ms: getMedian(times), nodeMs: getMedian(baselineTimes), peakMB });
  }

  /** Passes `work` the variables that make ccx's processes report their peak memory, and sums the reports. */
  private async measurePeakMemory<Result>(
    work: (env: object) => Promise<Result>,
  ): Promise<{ result: Result; peakMB: number | undefined }> {
    const file = path.join(this.home.dir, 'peak');
    rmSync(file, { force: true });
    const result = await work({ NODE_OPTIONS: `--require ${JSON.stringify(PEAK_PROBE)}`, CCX_BENCH_PEAK: file });
    const kilobytes = readText(file)?.trim().split('\n').map(Number);
    return { result, peakMB: kilobytes && kilobytes.reduce((sum, value) => sum + value) / 1024 };
  }

  add(measurement: Measurement): void {
    this.measurements.push(measurement);
    console.error(`  ${measurement.name}: ${formatMeasurement(measurement)}`);
  }
}

export function formatMeasurement({ ms, nodeMs, peakMB, text }: Measurement): string {
  const time =
    ms !== undefined && (ms < 1000 ? `${ms.toFixed(0)} ms` : `${(ms / 1000).toFixed(ms < 10_000 ? 2 : 1)} s`);
  const times = ms && nodeMs && ms / nodeMs;
  const multiple = times && `${times.toFixed(times < 2 ? 2 : times < 20 ? 1 : 0)}×`;
  return [text, time, multiple, peakMB && `${peakMB.toFixed(0)} MB`].filter(Boolean).join(', ');
}
