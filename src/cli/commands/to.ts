import type { AgentId } from '../../engine/agents/agent.ts';
import { resolveSession } from '../../engine/core/sessions/resolve.ts';
import { UsageError } from '../../engine/platform/errors.ts';
import { loadHandoffInput } from '../../engine/workflows/handoff/input.ts';
import { splitAgentArguments } from '../agent-arguments.ts';
import { t } from '../handoff/messages.ts';
import { addHandoffOptions, buildHandoffOptions, type HandoffFlags } from '../handoff/options.ts';
import { printHandoffContext } from '../handoff/print.ts';
import type { Register } from '../main.ts';
import { parseAgent } from '../options.ts';
import { printDiagnostic } from '../output.ts';
import { joinQuery, reportSelection } from '../session-selection.ts';

type Flags = HandoffFlags & { readonly latest?: boolean };

export const register: Register = (program, ctx) => {
  const command = program.command('to').description(t.to).argument('<agent>', t.agent, parseAgent);
  command.usage('[options] <agent> [session...] [-- arguments...]').addHelpText('after', `\n${t.argumentsHelp}`);
  addHandoffOptions(command.argument('[session...]', t.session).option('--latest', t.latest)).action(
    async (to: AgentId, _words: string[], flags: Flags) => {
      const { words, args } = splitAgentArguments(command.args);
      // With `--` before the agent, the rest names the session.
      if (words.length === 0) words.push(...args.splice(0));
      if (args.length > 0 && (flags.print || flags.app))
        throw new UsageError(t.argumentsUnused(flags.print ? '--print' : '--app'));
      const query = joinQuery(words.slice(1));
      const source = reportSelection(resolveSession(ctx, query, { excludedAgent: to, latest: flags.latest }), query);
      const options = { ...buildHandoffOptions(ctx, to, flags), ...(args.length > 0 && { args, app: false }) };
      if (!flags.print) {
        const { planInteractively, runHandoff } = await import('../handoff/run.ts');
        return runHandoff(ctx, await planInteractively(ctx, source, options, flags), options, flags);
      }
      const input = await loadHandoffInput(ctx, source, options);
      for (const warning of input.warnings) printDiagnostic(`! ${warning}`);
      printHandoffContext(
        flags.json ? await (await import('../session-details.ts')).readSessionJson(ctx, source) : null,
        input,
        options,
        flags,
      );
    },
  );
};
