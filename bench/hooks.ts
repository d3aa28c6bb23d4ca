import { getPairedAgent } from '../tests/support/agent-pair.ts';
import { type Bench, buildCcxCommand } from './measure.ts';

export async function benchHooks(bench: Bench): Promise<void> {
  const { taskSessions: planted, project } = bench.home;
  const buildPayload = (id: string, file: string): string =>
    JSON.stringify({
      hook_event_name: 'UserPromptSubmit',
      session_id: id,
      transcript_path: file,
      cwd: project,
      prompt: 'go on',
    });

  for (const agent of ['claude', 'codex'] as const) {
    await bench.timeCommand(`\`hook ${agent}\`, unlinked`, buildCcxCommand('hook', agent), {
      input: buildPayload(crypto.randomUUID(), '/none'),
    });
    const receiver = planted.find((entry) => entry.agent === agent)?.sample;
    for (const { size, sample: partner } of planted.filter((entry) => entry.agent === getPairedAgent(agent))) {
      const name = `\`hook ${agent}\`, ${size} partner`;
      if (!receiver || !partner || !bench.nameFilter.test(name)) continue;
      await bench.run(buildCcxCommand('link', receiver.id, partner.id));
      const input = buildPayload(receiver.id, receiver.path);
      const before = (): unknown =>
        partner.addRequest('One more thing.').addCommand('ls', 'a\nb').addReply('Done.').save();
      const after = (stdout: string): unknown =>
        receiver
          .addRequest('go on')
          .addHookContext(JSON.parse(stdout).hookSpecificOutput.additionalContext)
          .addReply('Seen.')
          .save();
      await bench.timeCommand(`${name}, first after \`link\``, buildCcxCommand('hook', agent), {
        input,
        before,
        after,
        runs: 0,
      });
      await bench.timeCommand(`${name}, a new turn`, buildCcxCommand('hook', agent), { input, before, after });
      await bench.timeCommand(`${name}, nothing new`, buildCcxCommand('hook', agent), { input });
      await bench.run(buildCcxCommand('unlink', receiver.id));
    }
  }
}
