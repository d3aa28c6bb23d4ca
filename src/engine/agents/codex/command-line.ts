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
    -h --help -V --version --strict-config --cloud --oss --approve-for-me --dangerously-bypass-approvals-and-sandbox
    --yolo --full-auto --dangerously-bypass-hook-trust --worktree --search --no-alt-screen --no-daemon --last --all
    --include-non-interactive --skip-git-repo-check --trust --ephemeral --ignore-user-config --ignore-rules --json
    --uncommitted`),
  lists: ['-i', '--image'],
};

const SUBCOMMANDS = splitWords(`
  agents login logout mcp mcp-server plugin app app-server remote-control completion update doctor sandbox debug queue
  archive unarchive delete migrate-rollouts migrate-nfs-db exec-server features cloud apply help`);

const FIRST_RUN_ONLY = splitWords(`
  --last --all --include-non-interactive -i --image --worktree -C --cd --uncommitted --base --commit --title`);

export const codexCommandLine: CommandLine = {
  parse(args): Invocation {
    const parsedArguments = splitArguments(args, GRAMMAR);
    const positionals = parsedArguments.flatMap(({ option, words }) => (option ? [] : words));
    const [first = ''] = positionals;
    const exec = first === 'exec' || first === 'e';
    const [verb, sessionId] = exec ? positionals.slice(1) : positionals;
    const resumes = verb === 'resume' || verb === 'fork';
    const isManagementCommand =
      SUBCOMMANDS.includes(first) || findOption(parsedArguments, '-h', '--help', '-V', '--version');
    return {
      kind: isManagementCommand ? 'manage' : exec || first === 'review' ? 'headless' : 'interactive',
      model: findOption(parsedArguments, '-m', '--model')?.value,
      session: verb === 'resume' && !findOption(parsedArguments, '--last') ? sessionId : undefined,
      resumes,
      prompt: resumes ? undefined : verb,
      directory: findOption(parsedArguments, '-C', '--cd')?.value,
      streams: findOption(parsedArguments, '--json') !== undefined,
      forwardedOptions: omitOptions(parsedArguments, FIRST_RUN_ONLY),
    };
  },

  resume({ kind, forwardedOptions }, { id, model, prompt }): string[] {
    const options = buildArgsWithModel(forwardedOptions, model);
    const message = prompt ? [...(/^-./.test(prompt) ? ['--'] : []), prompt] : [];
    const verb = id ? ['resume', id] : [];
    // `exec resume` rejects the sandbox option unless it comes before the verb.
    return kind === 'headless' ? ['exec', ...options, ...verb, ...message] : [...verb, ...options, ...message];
  },

  withPrompt: appendOperand,
  withId: (args) => args,
  staysOpenAfterExit: true,
};
