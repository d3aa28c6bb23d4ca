import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { ignoreErrors, readText } from '../../platform/files.ts';
import { asArray, asObject, asString, type JsonObject, parseObject } from '../../platform/json.ts';
import { isInside, listAncestors } from '../../platform/paths.ts';
import { getProjectRoot } from '../../platform/project.ts';
import type { AgentHome } from '../agent.ts';
import { splitWords } from '../command-line.ts';
import type { CheckoutCopy } from '../delegate.ts';
import { getClaudeSettingsPath } from './paths.ts';

export interface PermissionSettings {
  /** Without those of project files, which count only once the user trusts the project. */
  readonly allow: readonly string[];
  readonly deny: readonly string[];
  readonly ask: readonly string[];
  readonly defaultMode: string | undefined;
  readonly isSandboxed: boolean;
  /** Entries of the shell sandbox's lists, each as `key value`. */
  readonly sandboxRestrictions: readonly string[];
  readonly deniedDomains: readonly string[];
  readonly sandboxGrants: readonly string[];
  /** The shell sandbox's `filesystem` restrictions, as absolute paths. */
  readonly deniedPaths: Readonly<Record<'denyRead' | 'denyWrite', readonly string[]>>;
  /** Besides the working directory. */
  readonly writableDirectories: readonly string[];
  readonly hasToolHooks: boolean;
}

export interface SettingsScope {
  readonly home: AgentHome;
  readonly cwd: string;
  readonly copy?: CheckoutCopy;
}

interface SettingsLayer {
  readonly settings: JsonObject;
  /** What a rule's `/path` is relative to. */
  readonly root: string;
  readonly isProject?: boolean;
}

const SANDBOX_RESTRICTIONS = splitWords(
  'filesystem.denyRead filesystem.denyWrite credentials.files credentials.envVars',
);
const SANDBOX_GRANTS = splitWords('filesystem.allowRead filesystem.allowWrite network.allowedDomains excludedCommands');

/**
 * Merges user, project and local settings, and `flagValue`: the JSON or the file given to `--settings`.
 * In a `copy`, the settings of its checkout apply too, since git-ignored files are not copied.
 */
export function readPermissionSettings({ home, cwd, copy }: SettingsScope, flagValue?: string): PermissionSettings {
  const userFile = getClaudeSettingsPath(home.dir);
  const sourceCwd = copy ? path.join(copy.checkout, path.relative(copy.worktree, cwd)) : cwd;
  const readLayers = (root: string, names: readonly string[]): SettingsLayer[] =>
    names
      .map((name) => path.join(root, '.claude', name))
      .filter((file) => file !== userFile)
      .map((file) => ({ settings: readSettings(file), root, isProject: true }));
  const directories = [...new Set([sourceCwd, cwd].flatMap(listProjectDirectories))];
  // In a linked worktree, Claude Code also reads the local settings of the main checkout.
  const mainCheckout = getProjectRoot(sourceCwd);
  const layers: SettingsLayer[] = [
    { settings: readSettings(userFile), root: home.dir },
    ...(directories.includes(mainCheckout) ? [] : readLayers(mainCheckout, ['settings.local.json'])),
    ...directories.flatMap((root) => readLayers(root, ['settings.json', 'settings.local.json'])),
  ];
  if (flagValue)
    layers.push({ settings: parseObject(flagValue) ?? readSettings(path.resolve(cwd, flagValue)), root: cwd });

  const expandHome = (file: string): string => file.replace(/^~(?=\/|$)/, () => homedir());
  // A restriction on a file of the checkout also holds for that file's copy.
  const withCopiedPath = (file: string): string[] => {
    const source = [copy?.checkout, mainCheckout].find((root) => root && isInside(file, root));
    return copy && source && !isInside(file, copy.worktree)
      ? [file, path.join(copy.worktree, path.relative(source, file))]
      : [file];
  };
  const listRules = (list: 'allow' | 'deny' | 'ask'): string[] =>
    layers
      .filter(({ isProject }) => list !== 'allow' || !isProject)
      .flatMap(({ settings, root }) =>
        readList(settings, `permissions.${list}`).flatMap((rule) => {
          const [, tool, pattern] = /^(Read|Edit|Write)\((~?\/.*)\)$/s.exec(rule) ?? [];
          if (!pattern || (pattern.startsWith('~') && !copy)) return rule;
          const file = pattern.startsWith('//')
            ? pattern.slice(1)
            : expandHome(pattern.replace(/^\//, () => `${root}/`));
          return withCopiedPath(file).map((target) => `${tool}(/${target})`);
        }),
      );
  const listPaths = (key: string): string[] =>
    layers.flatMap(({ settings, root, isProject }) =>
      readList(settings, key).map((file) =>
        path.resolve(isProject || key.startsWith('sandbox.') ? root : sourceCwd, expandHome(file)),
      ),
    );
  const listEntries = (keys: readonly string[]): string[] =>
    keys.flatMap((key) =>
      layers.flatMap(({ settings }) => readList(settings, `sandbox.${key}`).map((entry) => `sandbox.${key} ${entry}`)),
    );
  const findLastValue = (table: string, key: string): unknown =>
    layers.map(({ settings }) => asObject(settings[table])[key]).findLast((value) => value !== undefined);
  return {
    allow: listRules('allow'),
    deny: listRules('deny'),
    ask: listRules('ask'),
    defaultMode: asString(findLastValue('permissions', 'defaultMode')),
    isSandboxed: findLastValue('sandbox', 'enabled') === true,
    sandboxRestrictions: listEntries(SANDBOX_RESTRICTIONS),
    deniedDomains: listEntries(['network.deniedDomains']),
    sandboxGrants: listEntries(SANDBOX_GRANTS),
    deniedPaths: {
      denyRead: listPaths('sandbox.filesystem.denyRead').flatMap(withCopiedPath),
      denyWrite: listPaths('sandbox.filesystem.denyWrite').flatMap(withCopiedPath),
    },
    writableDirectories: ['permissions.additionalDirectories', 'sandbox.filesystem.allowWrite'].flatMap(listPaths),
    hasToolHooks: asArray(findLastValue('hooks', 'PreToolUse')).length > 0,
  };
}

function readList(settings: JsonObject, dottedKey: string): string[] {
  const list = dottedKey.split('.').reduce<unknown>((value, key) => asObject(value)[key], settings);
  return asArray(list).map((entry) => asString(entry) ?? JSON.stringify(entry));
}

/** From the repository's root down to `cwd`. */
function listProjectDirectories(cwd: string): string[] {
  const ancestors = listAncestors(cwd);
  const rootIndex = ancestors.findIndex((directory) => existsSync(path.join(directory, '.git')));
  return ancestors.slice(0, Math.max(rootIndex, 0) + 1).reverse();
}

// Claude Code, too, ignores a settings file that does not parse.
function readSettings(file: string): JsonObject {
  return parseObject(ignoreErrors(() => readText(file)) ?? '') ?? {};
}
