import path from 'node:path';
import { Argument, Option } from 'commander';
import { SHELLS } from '../../engine/features/accounts/shell.ts';
import { UsageError } from '../../engine/platform/errors.ts';
import { defineMessages } from '../../engine/platform/language.ts';
import { toSingleLine } from '../../engine/platform/text.ts';
import { getCandidates } from '../completion/candidates.ts';
import { COMPLETION_SCRIPTS } from '../completion/scripts.ts';
import type { Register } from '../main.ts';
import { t as shared } from '../messages.ts';
import { printLine } from '../output.ts';

const t = defineMessages(
  {
    description: 'print the completion script for zsh, bash or fish',
    shell: 'by default the one in $SHELL',
    unknownShell: (shell: string) => `ccx has no completion for "${shell}".`,
  },
  {
    description: '输出 zsh、bash 或 fish 的补全脚本',
    shell: '默认为 $SHELL 所指的 shell',
    unknownShell: (shell) => `ccx 没有适用于“${shell}”的补全。`,
  },
);

export const register: Register = (program, ctx) => {
  const shellArgument = new Argument('[shell]', t.shell);
  // Offered, but not enforced by the parser: under --words the arguments are the line being completed.
  shellArgument.argChoices = [...SHELLS];
  const command = program.command('completion').description(t.description).addArgument(shellArgument);
  command
    .addOption(new Option('--words').hideHelp())
    .allowExcessArguments()
    .action((name: string = path.basename(ctx.env.SHELL ?? ''), options: { words?: boolean }) => {
      if (options.words) {
        const candidates = getCandidates(ctx, program, command.args);
        const lines = candidates.map(
          ({ value, description }) => `${toSingleLine(value)}\t${toSingleLine(description)}`,
        );
        return lines.length > 0 ? printLine(lines.join('\n')) : undefined;
      }
      const shell = SHELLS.find((candidate) => candidate === name);
      if (!shell) throw new UsageError(t.unknownShell(name), shared.expectedOneOf(SHELLS.join(', ')));
      printLine(COMPLETION_SCRIPTS[shell]);
    });
};
