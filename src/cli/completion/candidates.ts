import type { Argument, Command, Option } from 'commander';
import type { Context } from '../../engine/platform/context.ts';
import { type Candidate, listNames } from './names.ts';

interface Position {
  readonly command: Command;
  /** The command's arguments so far. */
  readonly operands: readonly string[];
  /** The option that waits for its value. */
  readonly option?: Option;
}

/** Returns the completions of the last of `words`. Commands and flags come from the parser itself. */
export function getCandidates(ctx: Context, program: Command, words: readonly string[]): Candidate[] {
  const before = words.slice(0, -1);
  const prefix = words.at(-1) ?? '';
  if (before.includes('--')) return [];
  const position = before.reduce(parseWord, { command: program, operands: [] });
  return listCandidates(ctx, position, before, prefix).filter(({ value }) => value.startsWith(prefix));
}

function parseWord({ command, operands, option }: Position, word: string): Position {
  if (word.startsWith('-')) {
    const matchedOption = command.options.find(({ long, short }) => word === long || word === short);
    return {
      command,
      operands,
      option: matchedOption?.required || matchedOption?.optional ? matchedOption : undefined,
    };
  }
  // Bash passes --agent=codex as three words.
  if (option) return { command, operands, option: word === '=' ? option : undefined };
  const child = command.commands.find(
    (subcommand) => subcommand.name() === word || subcommand.aliases().includes(word),
  );
  return child && operands.length === 0 ? { command: child, operands } : { command, operands: [...operands, word] };
}

function listCandidates(ctx: Context, position: Position, before: readonly string[], prefix: string): Candidate[] {
  const { command, operands, option } = position;
  const help = command.createHelp();
  const listValues = ({ argChoices }: Argument | Option, name: string): Candidate[] =>
    argChoices?.map((value) => ({ value, description: '' })) ?? listNames(ctx, getCommandPath(command), name, before);

  if (prefix.startsWith('-')) {
    return help.visibleOptions(command).flatMap(({ long, description }) => (long ? { value: long, description } : []));
  }
  if (option) return listValues(option, `--${option.name()}`);
  const children = operands.length === 0 ? help.visibleCommands(command) : [];
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[operands.length] ?? (last?.variadic ? last : undefined);
  return [
    ...children.map((child) => ({ value: child.name(), description: child.description() })),
    ...(argument ? listValues(argument, argument.name()) : []),
  ];
}

function getCommandPath(command: Command): string {
  return command.parent?.parent ? `${getCommandPath(command.parent)} ${command.name()}` : command.name();
}
