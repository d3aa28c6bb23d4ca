// Writes docs/reference.md from the commands and the key table.
import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Argument, Command, type Option } from 'commander';
import { configureProgramHelp } from '../src/cli/help.ts';
import { createSystemContext } from '../src/engine/platform/context.ts';
import { getPackageRoot } from '../src/engine/platform/install.ts';
import { buildKeyReference } from '../src/ui/keys.ts';

export const REFERENCE_FILE: string = path.join(getPackageRoot(), 'docs', 'reference.md');

const SHARED_FLAGS = ['--json', '--dry-run', '--yes'];
const INTRODUCTION = `# Commands and keys

\`npm run docs\` writes this page from the code. \`--json\` makes stdout one JSON value and sends the rest to stderr.
\`--dry-run\` shows the plan and changes nothing, and \`--yes\` skips the question. The exit code is 0 on success, 1 with a
one-line cause, and 2 for bad usage. [Sessions](sessions.md#name-a-session) says how one is named, and
[Formats](formats.md#json-output) gives the JSON. The [app's keys](#keys-in-the-app) come last.`;

export async function buildFullProgram(): Promise<Command> {
  const program = new Command('ccx');
  const commandsDirectory = path.join(getPackageRoot(), 'src', 'cli', 'commands');
  for (const file of readdirSync(commandsDirectory).sort())
    (await import(path.join(commandsDirectory, file))).register(program, createSystemContext());
  configureProgramHelp(program);
  return program;
}

export async function renderReferencePage(): Promise<string> {
  const keys = buildKeyReference().flatMap(({ title, rows }) => [
    `### ${title}`,
    formatTable(
      ['Key', 'Does'],
      rows.map((row) => [row.keys.map(formatCode).join(' '), row.description]),
    ),
  ]);
  const commands = (await buildFullProgram()).commands.flatMap((command, index, all) => [
    ...(command.helpGroup() === all[index - 1]?.helpGroup() ? [] : [`## ${command.helpGroup().replace(/:$/, '')}`]),
    ...renderCommand(command, 'ccx'),
  ]);
  return `${[INTRODUCTION, ...commands, '## Keys in the app', ...keys].join('\n\n')}\n`;
}

function renderCommand(command: Command, parent: string): string[] {
  const name = `${parent} ${command.name()}`;
  const help = command.createHelp();
  const options = help.visibleOptions(command).filter((option) => option.long !== '--help');
  const isShared = (option: Option): boolean => SHARED_FLAGS.includes(option.long ?? '');
  const shared = options.filter(isShared).map((option) => formatCode(option.long ?? ''));
  const rows = [
    ...command.registeredArguments.map((argument) => [
      formatCode(formatArgument(argument)),
      help.argumentDescription(argument),
    ]),
    ...options
      .filter((option) => !isShared(option))
      .map((option) => [formatCode(option.flags), help.optionDescription(option)]),
  ];
  const description = command.description().replace(/^./, (first) => first.toUpperCase());
  return [
    `### ${name}`,
    `${description}.${shared.length ? ` Takes ${shared.join(', ')}.` : ''}`,
    ...(rows.length ? [formatTable(['Argument', 'Means'], rows)] : []),
    ...help.visibleCommands(command).flatMap((subcommand) => renderCommand(subcommand, name)),
  ];
}

function formatArgument(argument: Argument): string {
  const name = argument.name() + (argument.variadic ? '...' : '');
  return argument.required ? `<${name}>` : `[${name}]`;
}

function formatTable(header: string[], rows: string[][]): string {
  const formatRow = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [header, ['---', '---'], ...rows].map(formatRow).join('\n');
}

function formatCode(text: string): string {
  return `\`${text}\``;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(REFERENCE_FILE, await renderReferencePage());
