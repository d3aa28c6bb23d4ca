// Preloaded into a measured run. Codex's launcher is a Node program too, and is not counted.
const { appendFileSync, readFileSync } = require('node:fs');

if (!/codex(\.js)?$/.test(process.argv[1]) && require('node:worker_threads').isMainThread) {
  process.on('exit', () => {
    // On Linux, maxRSS starts from the size of the process that forked this one.
    const status = process.platform === 'linux' ? readFileSync('/proc/self/status', 'utf8') : '';
    appendFileSync(
      process.env.CCX_BENCH_PEAK,
      `${/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS}\n`,
    );
  });
}
