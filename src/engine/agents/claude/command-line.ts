import {
  appendOperand,
  buildArgsWithModel,
  type CommandLine,
  findOption,
  type Invocation,
  omitOptions,
  splitArguments,
  splitWords,
} from '../command-line.ts';

const GRAMMAR = {
  switches: splitWords(`
    -p --print -c --continue -h --help -v --version --allow-account-switch --allow-dangerously-skip-permissions
    --ax-screen-reader --bg --background --bare --brief --chrome --no-chrome --dangerously-skip-permissions --desktop
    --disable-slash-commands --exclude-dynamic-system-prompt-sections --fork-session --forward-subagent-text --ide
    --include-hook-events --include-partial-messages --no-session-persistence --replay-user-messages --restricted
    --safe-mode --strict-mcp-config --tmux --verbose`),
  lists: splitWords(`
    --add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file --mcp-config --tools`),
};

const SUBCOMMANDS = splitWords(`
  accept-program agents attach auth auto-mode doctor gateway import install logs mcp plugin plugins purge respawn rm
  setup-token stop kill ultrareview update upgrade`);

const RESUMING = splitWords('-r --resume -c --continue --from-pr --teleport');
const FIRST_RUN_ONLY = [
  ...RESUMING,
  ...splitWords('--session-id --fork-session -w --worktree --tmux --prefill --file'),
];

export const claudeCommandLine: CommandLine = {
  parse(args): Invocation {
    const parsedArguments = splitArguments(args, GRAMMAR);
    const has = (...spellings: string[]): boolean => findOption(parsedArguments, ...spellings) !== undefined;
    const first = parsedArguments.find(({ option }) => !option)?.value;
    const headless = has('-p', '--print');
    const isManagementCommand =
      has('-h', '--help', '-v', '--version') || (!headless && SUBCOMMANDS.includes(first ?? ''));
    return {
      kind: isManagementCommand ? 'manage' : headless ? 'headless' : 'interactive',
      model: findOption(parsedArguments, '--model')?.value,
      prompt: first,
      session: findOption(parsedArguments, '--session-id', ...(has('--fork-session') ? [] : ['-r', '--resume']))?.value,
      resumes: has(...RESUMING),
      streams: findOption(parsedArguments, '--output-format')?.value === 'stream-json',
      forwardedOptions: omitOptions(parsedArguments, FIRST_RUN_ONLY),
    };
  },

  resume({ kind, forwardedOptions }, { id, model, prompt }): string[] {
    const print = kind === 'headless' && !findOption(forwardedOptions, '-p', '--print') ? ['-p'] : [];
    const options = [...print, ...(id ? ['--resume', id] : []), ...buildArgsWithModel(forwardedOptions, model)];
    // The prompt comes first, or a variadic option would consume it.
    return prompt?.startsWith('-') ? [...options, '--', prompt] : [...(prompt ? [prompt] : []), ...options];
  },

  // Claude Code matches a subcommand even after `--`, unless the word has a trailing space.
  withPrompt: (args, prompt) => appendOperand(args, SUBCOMMANDS.includes(prompt) ? `${prompt} ` : prompt),
  withId: (args, id) => ['--session-id', id, ...args],
  staysOpenAfterExit: false,
};
