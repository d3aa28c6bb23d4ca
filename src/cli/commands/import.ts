import { createReadStream } from 'node:fs';
import path from 'node:path';
import type { AgentId } from '../../engine/agents/agent.ts';
import { UsageError } from '../../engine/platform/errors.ts';
import { planImport, readBundle, unpackBundle } from '../../engine/workflows/handoff/transfer/import.ts';
import { t } from '../handoff/messages.ts';
import { addHandoffOptions, buildHandoffOptions, type HandoffFlags } from '../handoff/options.ts';
import { printHandoffContext } from '../handoff/print.ts';
import { runHandoff } from '../handoff/run.ts';
import type { Register } from '../main.ts';
import { parseAgent } from '../options.ts';

export const register: Register = (program, ctx) => {
  const command = program.command('import').description(t.import).argument('<file>', t.file);
  addHandoffOptions(command.requiredOption('--to <agent>', t.target, parseAgent)).action(
    async (file: string, flags: HandoffFlags & { to: AgentId }) => {
      const piped = file === '-';
      if (piped && process.stdin.isTTY) throw new UsageError(t.noInput, t.noInputHint);
      if (piped && flags.here) throw new UsageError(t.hereNeedsInput, t.hereNeedsInputHint);
      const input = piped ? process.stdin : createReadStream(path.resolve(ctx.cwd, file));
      const options = buildHandoffOptions(ctx, flags.to, flags);
      const bundle = await readBundle(input, piped ? 'stdin' : file);
      const arrival = await unpackBundle(ctx, bundle, options.cwd ?? ctx.cwd, options.note);
      if (flags.print) printHandoffContext(null, arrival, options, flags);
      else await runHandoff(ctx, planImport(ctx, arrival, options), options, flags);
    },
  );
};
