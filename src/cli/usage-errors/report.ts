import type { Command } from 'commander';
import type { Context } from '../../engine/platform/context.ts';
import { ignoreErrors } from '../../engine/platform/files.ts';
import { formatHelpHint, translateParserText } from '../help.ts';
import { printDiagnostic } from '../output.ts';
import { listEquivalents } from './equivalents.ts';
import { filterSuggestions } from './suggestions.ts';

/** Prints the parser's `message` about `command`, with the equivalent of another tool's command, or a safe suggestion. */
export function reportParserError(ctx: Context, command: Command, message: string): void {
  const [error = '', suggestion] = filterSuggestions(message).split(/\n(?=\(Did you mean)/);
  const argv = process.argv.slice(2);
  // A misspelt --help or --version is no argument for an agent.
  const isMisspeltFlag = argv.length === 1 && suggestion?.includes('--');
  const equivalents = isMisspeltFlag ? [] : (ignoreErrors(() => listEquivalents(ctx, argv, command)) ?? []);
  const hints = equivalents.length === 0 && suggestion ? [translateParserText(suggestion)] : equivalents;
  printDiagnostic(
    [translateParserText(error).replace(/^error:/, 'ccx:'), ...hints, formatHelpHint(command)].join('\n'),
  );
}
