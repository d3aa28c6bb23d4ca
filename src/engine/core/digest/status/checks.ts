// Recognizes checks (tests, builds, linters and type checkers) in a shell command, however they are spelled.
import path from 'node:path';
import { parseShellCommands } from './shell-commands.ts';

/** `reformat` rewrites files, which ends a `format` failure. `any` is an aggregate task, such as `make check`, and `ci` a query for a pull request's checks. */
type CheckKind = 'test' | 'types' | 'lint' | 'format' | 'reformat' | 'build' | 'any' | 'ci';

export interface Check {
  readonly kind: CheckKind;
  /** Undefined for a task runner that serves any language. */
  readonly toolchain: string | undefined;
  /** A separately run test suite, such as `e2e` in `npm run test:e2e`; '' for the default suite. */
  readonly suite: string;
  readonly directory: string;
  /** The files or packages that it is limited to. */
  readonly paths: readonly string[];
  /** The test names that it is limited to. */
  readonly filters: readonly string[];
  /** The programs that its output is piped through. */
  readonly pipeline: readonly string[];
  /** A later command can replace its exit code. */
  readonly isExitCodeMasked: boolean;
  readonly isLast: boolean;
}

/** By toolchain: the task runners, then the programs that are one kind of check. */
const PROGRAMS: Readonly<Record<string, Partial<Record<CheckKind | 'runner', string>>>> = {
  js: {
    runner: 'npm pnpm yarn bun deno turbo nx ng next vite astro nuxt lerna',
    test: 'jest vitest mocha ava karma playwright cypress',
    types: 'tsc tsgo vue-tsc svelte-check',
    lint: 'eslint biome oxlint knip',
    format: 'prettier',
    build: 'webpack rollup tsup',
  },
  python: {
    test: 'pytest py.test unittest tox nox',
    types: 'mypy pyright basedpyright ty pyrefly',
    lint: 'ruff flake8 pylint',
    format: 'black isort',
    build: 'py_compile compileall sphinx-build',
  },
  go: { runner: 'go', test: 'gotestsum ginkgo', lint: 'golangci-lint staticcheck' },
  rust: { runner: 'cargo' },
  jvm: { runner: 'gradle gradlew mvn mvnw sbt', build: 'javac', lint: 'ktlint' },
  dotnet: { runner: 'dotnet', build: 'msbuild' },
  swift: { runner: 'swift', build: 'xcodebuild', lint: 'swiftlint' },
  ruby: { runner: 'rake rails', test: 'rspec', lint: 'rubocop' },
  php: { runner: 'composer', test: 'phpunit pest', types: 'phpstan psalm' },
  c: { runner: 'meson cmake', test: 'ctest', build: 'ninja gcc g++ clang clang++' },
  shell: { test: 'bats', lint: 'shellcheck' },
  '': { runner: 'make just mise task bazel mix flutter dart zig cabal stack dune lake terraform', any: 'pre-commit' },
};
const PROGRAM_TABLE = new Map(
  Object.entries(PROGRAMS).flatMap(([toolchain, byKind]) =>
    Object.entries(byKind).flatMap(([kind, names]) =>
      names.split(' ').map((name) => [name, { toolchain, kind: kind as CheckKind | 'runner' }] as const),
    ),
  ),
);
const TASK_KINDS: readonly (readonly [CheckKind, RegExp])[] = [
  ['types', /type-?check|check[-:]types|\btypes\b|\btsc\b/i],
  ['test', /(?:\b|_)(?:(?:nex)?tests?|specs?|e2e|coverage)(?:\b|_)|[a-z]Test\b/],
  ['lint', /lint|\b(?:vet|clippy|analyze|credo)\b/i],
  ['format', /\b(?:fmt|format)\b/],
  ['build', /\b(?:build|compile|assemble|package)(?![a-z])/],
  ['any', /\b(?:check|verify|validate)\b|^ci$/],
];
const INTERPRETER = /^(?:(?:ba|z)?sh|node|tsx|python[\d.]*|ruby|php)$/;
const CONTAINER_TOOL = /^(?:docker|podman)$/;
const NO_WRAPPER =
  /^(?:echo|printf|git|rg|e?grep|find|fd|ls|cd|cat|which|type|command|man|pgrep|pkill|killall|rm|mkdir|test|for|#)$/;
const OTHER_SUBCOMMAND = /^(?:i|install|add|remove|get|list|ls|view|info|mod|doc|tool|init|new|clean|dev|start|tasks)$/;
const NO_RUN_OPTION =
  /^--?(?:help|version|list|collect-only|no-run|dry-run|showBuildSettings|init)$|^(?:version|install|config)$/;
const FILTER_OPTION =
  /^--?(?:run|k|t|g|grep|filter|tests?|testNamePattern|test-name-pattern|only-testing|Dtest)(?:[=:](.*))?$/;
const EXCLUSION_OPTION = /^--?(?:deselect|ignore|skip|exclude|grep-invert)\b/;
const NO_TARGET_OPTION = /^(?:--(?:prefix|dir|cwd|manifest-path|deselect|ignore|exclude)|-C)$/;
const DEFAULT_SUITE = /(?:\b|_)(?:(?:nex)?tests?|run|ci|all|coverage|cov|race|fast|quick|sh)(?:\b|_)|[^a-z\d]/gi;
/** Tells cheaply that most commands hold no check. */
const CHECK_HINT = new RegExp(
  `test|lint|build|check|verify|spec|e2e|run watch|(?:^|[\\s/;&|("'])(?:${[...PROGRAM_TABLE.keys()].join('|').replace(/[+.]/g, '\\$&')})(?:\\s|$)`,
  'i',
);
/** These bound the time that a generated script with thousands of commands or words takes. */
const MAX_PIPELINE_LENGTH = 16;
const MAX_WRAPPER_DEPTH = 8;

/** The checks that `script` runs, in order. `cwd` is its working directory. */
export function findChecks(script: string, cwd = '/'): Check[] {
  if (!CHECK_HINT.test(script)) return [];
  const commands = parseShellCommands(script);
  let directory = cwd;
  let isStashed = false;
  const lastMaskingIndex = commands.slice(0, -1).findLastIndex(({ operator }) => operator !== '&&');
  return commands.flatMap(({ words }, index) => {
    // A run without the uncommitted changes says nothing about them.
    if (words[0] === 'git' && words[1] === 'stash') isStashed = !/^(?:pop|apply)$/.test(words[2] ?? '');
    if (words[0] === 'cd') directory = path.resolve(directory, words[1] ?? '');
    const invocation = parseInvocation(words);
    if (!invocation || isStashed) return [];
    const following = commands.slice(index, index + MAX_PIPELINE_LENGTH);
    const pipelineLength = following.findIndex(({ operator }) => !/^\|&?$/.test(operator));
    return {
      ...invocation,
      directory,
      pipeline: following.slice(1, pipelineLength + 1).map((command) => command.words.join(' ')),
      isExitCodeMasked: index <= lastMaskingIndex,
      isLast: following.length === 1,
    };
  });
}

type Invocation = Pick<Check, 'kind' | 'toolchain' | 'suite' | 'paths' | 'filters'>;

function parseInvocation([program = '', ...args]: readonly string[], depth = 0): Invocation | undefined {
  if (depth > MAX_WRAPPER_DEPTH || args.some((word) => NO_RUN_OPTION.test(word))) return undefined;
  const name = getProgramName(program);
  const { kind, toolchain } = PROGRAM_TABLE.get(name) ?? { kind: /^\w+lint\b/.test(name) ? 'lint' : undefined };
  const createInvocation = (checkKind: CheckKind, task: string, rest: readonly string[]): Invocation | undefined => {
    const isRewrite = checkKind === 'format' && !/check|verify/.test([task, ...rest].join());
    const suite = checkKind === 'test' ? task.replace(DEFAULT_SUITE, '') : '';
    return {
      kind: isRewrite ? 'reformat' : checkKind,
      toolchain: CONTAINER_TOOL.test(name) ? 'container' : toolchain || undefined,
      suite,
      ...parseTargets(rest),
    };
  };
  if (name === 'gh')
    return /^(?:pr checks|run watch)\b/.test(args.join(' ')) ? createInvocation('ci', '', []) : undefined;
  if (CONTAINER_TOOL.test(name) && args.slice(0, 2).includes('build'))
    return createInvocation(
      'build',
      '',
      args.slice(args.indexOf('build') + 1).filter((word) => word !== '.'),
    );
  if (/^R(?:script)?$/.test(name))
    return /testthat::|devtools::(?:test|check)|^CMD check/.test(args.join(' '))
      ? createInvocation('test', '', [])
      : undefined;
  if (name === 'xcodebuild') return createInvocation(args.includes('test') ? 'test' : 'build', '', args);
  if (name === 'ruff' && args[0] === 'format') return createInvocation('format', '', args.slice(1));
  if (/^(?:playwright|cypress)$/.test(name))
    return /^(?:test|run)$/.test(args[0] ?? '') ? createInvocation('test', 'e2e', args.slice(1)) : undefined;
  if (kind && kind !== 'runner') return createInvocation(kind, '', args);

  const isScript = INTERPRETER.test(name) || (!kind && program.includes('/'));
  if (!kind && !isScript) {
    // An unknown program that is followed by a known one, as in `corepack pnpm test`, is taken to run it.
    const wrappedIndex = NO_WRAPPER.test(name)
      ? -1
      : args.slice(0, 4).findIndex((word) => PROGRAM_TABLE.has(getProgramName(word)) || OTHER_SUBCOMMAND.test(word));
    return wrappedIndex === -1 ? undefined : parseInvocation(args.slice(wrappedIndex), depth + 1);
  }
  if (name === 'make' && args.every((word) => /^-|^\d|\$/.test(word))) return createInvocation('build', '', []);
  const candidates = isScript ? (INTERPRETER.test(name) ? args.slice(0, 2) : [program]) : args.slice(0, 5);
  for (const [index, word] of candidates.entries()) {
    if (OTHER_SUBCOMMAND.test(word) || /\s/.test(word) || (word === 'run' && /^(?:go|cargo|swift|dotnet)$/.test(name)))
      break;
    // `bun cli.ts test` runs a program of the project's.
    if (!isScript && /\.[cm]?[jt]s$/.test(word) && !/test|spec/.test(path.basename(word))) break;
    if (!isScript && PROGRAM_TABLE.has(word)) return parseInvocation(args.slice(index), depth + 1);
    if (word.startsWith('-') && !/^--(?:test|build)$/.test(word)) continue;
    const task = isScript ? word.split('/').slice(-2).join('/') : word;
    const taskKind =
      toolchain === 'rust' && word === 'check' ? 'build' : TASK_KINDS.find(([, pattern]) => pattern.test(task))?.[0];
    // A script named check-something is rarely the project's aggregate task.
    if (taskKind && !(isScript && taskKind === 'any'))
      return createInvocation(taskKind, path.basename(task), word === program ? args : args.toSpliced(index, 1));
  }
  return undefined;
}

function parseTargets(args: readonly string[]): Pick<Check, 'paths' | 'filters'> {
  const [paths, filters]: [string[], string[]] = [[], []];
  for (const [index, word] of args.entries()) {
    const option = args[index - 1] ?? '';
    const filter =
      FILTER_OPTION.exec(word)?.[1] ?? (FILTER_OPTION.test(option) && !/[=:]/.test(option) ? word : undefined);
    if (filter) filters.push(...filter.replace(/[\^$()]/g, '').split('|'));
    else if (EXCLUSION_OPTION.test(word)) filters.push(word);
    else if (word.startsWith('-') || /^(?:run|check|workspace)$/.test(word) || NO_TARGET_OPTION.test(option)) continue;
    // The value of an option is a target only if it is a source path or a package.
    else if (
      !/^-./.test(option) ||
      /^(?:--|-p|--package|-w|--workspace)$/.test(option) ||
      /\/(?!.*config)|\.(?:py|[jt]sx?)$/.test(word)
    )
      paths.push(word.replace(/^\^|\$$|^\.(?:\/|$)|\/?\.\.\.$|\/$/g, ''));
  }
  return { paths: paths.includes('') ? [] : paths, filters };
}

/** Without its directory, or a version as in `pnpm@9`. */
function getProgramName(word: string): string {
  return path.basename(word).replace(/(?<=.)@.*/, '');
}
