// tmux's config files, and the bindings in them and in the output of `tmux list-keys`.
import { existsSync, globSync } from 'node:fs';
import path from 'node:path';
import type { Context } from '../../../platform/context.ts';
import { ignoreErrors, readText } from '../../../platform/files.ts';
import { canonicalizePath, expandTilde } from '../../../platform/paths.ts';

export const SYSTEM_CONFIG_FILES: readonly string[] = ['/etc', '/opt/homebrew/etc', '/usr/local/etc'].map(
  (directory) => `${directory}/tmux.conf`,
);

interface Binding {
  readonly table: string;
  readonly key: string;
  readonly isManaged: boolean;
  readonly runsSwitch: boolean;
}

// ccx's own binding is the one that runs the launcher.
const MANAGED_COMMAND = /\/ccx-data\/bin\/ccx\S* switch\b/;
const MANAGED_LINE = new RegExp(`^[ \\t]*bind(?:-key)? .*${MANAGED_COMMAND.source}.*(?:\\r?\\n|$)`, 'm');
const BINDING = /(?:^|[\s'"{;])bind(?:-key)?((?:[ \t]+-(?:[nr]*[NT][ \t]*(?:"[^"]*"|'[^']*'|\S+)|[nr]+))*)[ \t]+(\S+)/;

/** The user's config files that exist. The first is the one to add to. */
export function listConfigFiles(ctx: Context): string[] {
  const directories = [ctx.env.XDG_CONFIG_HOME || [], path.join(ctx.home, '.config')].flat();
  const files = [
    getDefaultConfigFile(ctx),
    ...directories.map((directory) => path.join(directory, 'tmux', 'tmux.conf')),
  ];
  // Oh my tmux! is a checkout, and loads the user's own settings from a .local file.
  return [...new Set(files)].filter(existsSync).flatMap((file) => [`${file}.local`, file].filter(existsSync));
}

export function getDefaultConfigFile(ctx: Context): string {
  return path.join(ctx.home, '.tmux.conf');
}

export function findManagedLine(text = ''): string | undefined {
  return MANAGED_LINE.exec(text)?.[0];
}

/** Inserts `line` before the first command, so that any binding of the user's for the same key replaces it. */
export function insertLine(text: string, line: string): string {
  return text.replace(/^\ufeff?(?:#.*(?<!\\)\r?\n)*/, (header) => header + line);
}

export function parseBindings(text: string): Binding[] {
  const lines = text
    .replace(/\\\r?\n/g, ' ')
    .split('\n')
    .filter((line) => !/^\s*#/.test(line));
  return lines.flatMap((line) => {
    const [, flags = '', key] = BINDING.exec(line) ?? [];
    const switches = flags.replace(/N\s*(?:"[^"]*"|'[^']*'|\S+)/, '');
    const table = /T\s*['"]?([^\s'"]+)/.exec(switches)?.[1] ?? (switches.includes('n') ? 'root' : 'prefix');
    return key
      ? {
          table,
          key: key.replace(/^(['"])(.+)\1$/, '$2'),
          isManaged: MANAGED_COMMAND.test(line),
          runsSwitch: /ccx\S* switch\b/.test(line),
        }
      : [];
  });
}

/** The bindings in `files` and in the files that they source. */
export function readBindings(ctx: Context, files: readonly string[]): Binding[] {
  // A set's iterator also visits the entries that are added on the way.
  const visited = new Set(files.map(canonicalizePath));
  return [
    ...visited.values().flatMap((file) => {
      const text = ignoreErrors(() => readText(file)) ?? '';
      for (const [, pattern = ''] of text.matchAll(/\bsource(?:-file)?(?: +-\w+)* +['"]?([^\s'"]+)/g)) {
        const expanded = expandTilde(ctx, pattern).replace(/\$\{?(\w+)\}?/g, (_, name: string) => ctx.env[name] ?? '');
        for (const match of globSync(path.resolve(ctx.home, expanded))) visited.add(canonicalizePath(match));
      }
      return parseBindings(text);
    }),
  ];
}
