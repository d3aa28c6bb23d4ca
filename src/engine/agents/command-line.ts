/** An agent's parsed command line. */
export interface Invocation {
  /** `manage` runs no model: help, signing in, editing plugins. */
  readonly kind: 'interactive' | 'headless' | 'manage';
  readonly model?: string;
  readonly prompt?: string;
  /** The session id or name in the arguments, if any. */
  readonly session?: string;
  /** It resumes a previous session, with or without `session`. */
  readonly resumes: boolean;
  /** The working directory, if not the current one. */
  readonly directory?: string;
  /** Its output is a stream of events, which must not be buffered. */
  readonly streams: boolean;
  /** The options that still apply when the session is resumed: no prompt, and no session selector. */
  readonly forwardedOptions: readonly Argument[];
}

/** An option with its values, or a positional argument, which has no `option`. */
export interface Argument {
  readonly option?: string;
  readonly value?: string;
  readonly words: readonly string[];
}

interface ResumeOptions {
  /** If omitted, the arguments select no session. */
  readonly id?: string;
  /** Overrides the user's model. */
  readonly model?: string;
  readonly prompt?: string;
}

/** Parses one agent's command line, and rebuilds it for a later run. */
export interface CommandLine {
  parse(args: readonly string[]): Invocation;
  resume(invocation: Pick<Invocation, 'kind' | 'forwardedOptions'>, options: ResumeOptions): string[];
  /** `args` with the new session's `id`, if the agent has an option for it. */
  withId(args: readonly string[], id: string): readonly string[];
  /** `args` with a first prompt, which the agent never reads as an option or a subcommand. */
  withPrompt(args: readonly string[], prompt: string): readonly string[];
  /** A session is still reported as open for some time after the user has quit. */
  readonly staysOpenAfterExit: boolean;
}

/** Groups `args` by option. An option that is not in `grammar` consumes the next word, unless that is an option too. */
export function splitArguments(
  args: readonly string[],
  grammar: { readonly switches: readonly string[]; readonly lists: readonly string[] },
): Argument[] {
  const parsedArguments: Argument[] = [];
  // A sentence that starts with a dash is a value.
  const isOption = (word: string): boolean => /^--?[A-Za-z][\w-]*(?:=|$)|^-[A-Za-z]\S+$|^--$/.test(word);
  for (let index = 0; index < args.length;) {
    const word = args[index] ?? '';
    if (word === '--')
      return [...parsedArguments, ...args.slice(index + 1).map((value) => ({ value, words: [value] }))];
    const [, option, attached] = isOption(word) ? (/^(--[^=]+|-.)=?(.+)?$/s.exec(word) ?? []) : [];
    const maxValueCount =
      !option || attached || grammar.switches.includes(option) ? 0 : grammar.lists.includes(option) ? args.length : 1;
    let end = index + 1;
    while (end < args.length && end <= index + maxValueCount && !isOption(args[end] ?? '')) end += 1;
    const words = args.slice(index, end);
    parsedArguments.push({ option, value: option ? (attached ?? words[1]) : word, words });
    index = end;
  }
  return parsedArguments;
}

/** `args`, then `operand` after the `--` that ends the options. */
export function appendOperand(args: readonly string[], operand: string): string[] {
  return [...args, ...(args.includes('--') ? [] : ['--']), operand];
}

/** The last occurrence of any of an option's `aliases`. */
export function findOption(parsedArguments: readonly Argument[], ...aliases: string[]): Argument | undefined {
  return parsedArguments.findLast(({ option }) => option !== undefined && aliases.includes(option));
}

/** Splits `text` at whitespace, for the option tables. */
export function splitWords(text: string): string[] {
  return text.trim().split(/\s+/);
}

export function omitOptions(parsedArguments: readonly Argument[], aliases: readonly string[]): Argument[] {
  return parsedArguments.filter(({ option }) => option !== undefined && !aliases.includes(option));
}

/** Flattens `forwardedOptions` to an argv; `model` overrides the user's. */
export function buildArgsWithModel(forwardedOptions: readonly Argument[], model: string | undefined): string[] {
  const retained = model ? omitOptions(forwardedOptions, ['-m', '--model']) : forwardedOptions;
  return [...retained.flatMap(({ words }) => words), ...(model ? ['--model', model] : [])];
}
