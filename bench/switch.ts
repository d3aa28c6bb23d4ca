import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { type Bench, buildCcxCommand } from './measure.ts';

const NAME = '`switch` to an open tab';

/** Two tmux windows run idle programs that ccx identifies as the two sides of a link. */
export async function benchSwitch(bench: Bench): Promise<void> {
  if (!bench.nameFilter.test(NAME)) return;
  const { dir, taskSessions } = bench.home;
  const [claude = '', codex = ''] = ['claude', 'codex'].map(
    (name) => taskSessions.find(({ agent }) => agent === name)?.id,
  );
  const runTmux = async (...args: string[]): Promise<string> =>
    (await bench.run(['tmux', '-S', path.join(dir, 'tmux'), '-f', '/dev/null', ...args])).stdout.trim();
  const program = path.join(dir, 'codex');
  writeFileSync(program, 'read -r _\n');
  const pid = await runTmux('new-session', '-d', '-PF', '#{pane_pid}', 'sh', '-c', 'read -r _');
  const record = path.join(dir, '.claude', 'sessions', `${pid}.json`);
  try {
    mkdirSync(path.dirname(record), { recursive: true });
    writeFileSync(record, JSON.stringify({ pid: Number(pid), sessionId: claude }));
    await runTmux('new-window', 'sh', program, 'resume', codex);
    await bench.run(buildCcxCommand('link', claude, codex));
    let variables: string[] = [];
    await bench.timeCommand(NAME, () => ['env', ...variables, ...buildCcxCommand('switch', '--yes')], {
      // Each run starts from the pane that the previous one focused.
      async before() {
        variables = (await runTmux('display-message', '-p', 'TMUX=#{socket_path},#{pid},0 TMUX_PANE=#{pane_id}')).split(
          ' ',
        );
      },
      async after(stdout) {
        if (variables.includes(await runTmux('display-message', '-p', 'TMUX_PANE=#{pane_id}')))
          throw new Error(`ccx switch did not change the pane: ${stdout}`);
      },
    });
    await bench.run(buildCcxCommand('rollback', '--yes'));
  } finally {
    await runTmux('kill-server');
    for (const file of [record, program]) rmSync(file, { force: true });
  }
}
