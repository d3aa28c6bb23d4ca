import { spawnBackground } from '../../platform/background.ts';
import type { Context } from '../../platform/context.ts';
import { getSelfCommand } from '../../platform/install.ts';

// A shell starts in 1 ms, a second Node process in 30 ms. Its parameters are environment variables,
// so that a `pkill -f ccx` that kills the runner does not match the watchdog.
const SCRIPT = `while read -r line; do [ "$line" = released ] && exit; group=$line; done
exec "$WATCHDOG_NODE" "$WATCHDOG_ENTRY" worker settle "$WATCHDOG_JOB" $group`;

export interface Watchdog extends Disposable {
  /** Sets the process group to terminate. */
  watch(group: number): void;
}

/** Starts a process that finalizes job `id` if this one exits without disposing the result, as after kill -9. */
export function startWatchdog(ctx: Context, id: string): Watchdog {
  const [node, entry] = getSelfCommand();
  const env = { ...ctx.env, WATCHDOG_NODE: node, WATCHDOG_ENTRY: entry, WATCHDOG_JOB: id };
  const watchdog = spawnBackground({ cwd: ctx.cwd, env }, ['/bin/sh', '-c', SCRIPT], { stdin: 'pipe' });
  watchdog.unref();
  return {
    watch: (group) => void watchdog.stdin?.write(`${group}\n`),
    [Symbol.dispose]: () => void watchdog.stdin?.end('released\n'),
  };
}
