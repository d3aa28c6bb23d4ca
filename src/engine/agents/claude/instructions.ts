import path from 'node:path';
import { tryListDirectory, tryReadJson } from '../../platform/files.ts';
import { asArray, asObject, asString, type JsonObject } from '../../platform/json.ts';
import { canonicalizePath, expandTilde, isInside, listAncestors } from '../../platform/paths.ts';
import { getProjectRoot, readCheckout } from '../../platform/project.ts';
import {
  type InstructionFile,
  type InstructionScope,
  type ListInstructions,
  listTouchedDirectories,
  readInstructionText,
} from '../instructions.ts';
import { encodeProjectPath, getClaudeSettingsPath, getProjectsDirectory } from './paths.ts';

const FILE_NAMES = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];
/** Loaded only if no file with one of `FILE_NAMES` is in `cwd` or above it. */
const FALLBACK_NAMES = ['AGENTS.md', '.claude/AGENTS.md'];
const MAX_DEPTH = 5;
const MAX_MEMORY_LINES = 200;

const FRONT_MATTER = /^---\n([\s\S]*?)\n---(?:\n|$)/;
const CODE = /^[ \t]*(```|~~~)[\s\S]*?^[ \t]*\1|`[^`\n]*`/gm;
const IMPORT = /(?:^|\s)@((?:\\ |[^\s#])+)/g;

export const listClaudeInstructions: ListInstructions = (scope) => {
  const { cwd, configDirectory, userHome } = scope;
  const settings = [
    getClaudeSettingsPath(configDirectory),
    `${cwd}/.claude/settings.json`,
    `${cwd}/.claude/settings.local.json`,
  ].map((file) => asObject(tryReadJson(file)));
  const excludes = settings.flatMap(({ claudeMdExcludes }) =>
    asArray(claudeMdExcludes).flatMap((glob) => asString(glob) ?? []),
  );
  const globalDirectories = [configDirectory, path.join(userHome, '.claude')];
  const readFiles = (directory: string, names: readonly string[]): InstructionFile[] =>
    names.flatMap((name) => {
      const file = path.join(directory, name);
      const isGlobal = name.startsWith('.claude/') && globalDirectories.includes(path.join(directory, '.claude'));
      const text =
        isGlobal || excludes.some((glob) => path.matchesGlob(file, glob)) ? undefined : readInstructionText(file);
      return text?.trim() ? { path: file, text, directory } : [];
    });
  const ancestors = listAncestors(cwd).sort();
  const names = ancestors.some((directory) => readFiles(directory, FILE_NAMES).length > 0)
    ? FILE_NAMES
    : [...FILE_NAMES, ...FALLBACK_NAMES];
  const files = [...ancestors, ...listTouchedDirectories(scope)].flatMap((directory) => [
    ...readFiles(directory, names),
    ...readFiles(directory, listRules(directory, '.claude/rules', 0)).filter((rule) => isRuleActive(rule, scope)),
  ]);
  return [...addImports(files, scope), ...readMemory(scope, Object.assign({}, ...settings))];
};

function listRules(directory: string, relativePath: string, depth: number): string[] {
  if (depth > MAX_DEPTH) return [];
  return tryListDirectory(path.join(directory, relativePath)).flatMap(({ name }) => {
    const child = `${relativePath}/${name}`;
    return name.endsWith('.md') ? child : listRules(directory, child, depth + 1);
  });
}

/** A rule with `paths` in its front matter applies once the session touches a matching file. */
function isRuleActive({ text, directory }: InstructionFile, { touchedFiles }: InstructionScope): boolean {
  const value = /^paths:(.*(?:\n[ \t-].*)*)/m.exec(FRONT_MATTER.exec(text)?.[1] ?? '')?.[1] ?? '';
  const globs = value.match(/(?:\{[^{}\n]*\}|[^\s,"'[\]])+/g)?.filter((glob) => glob !== '-') ?? [];
  // As in .gitignore, a pattern also matches the contents of a directory, and without a slash at any depth.
  const patterns = globs
    .map((glob) => (glob.includes('/') ? glob.replace(/^\/|\/$/g, '') : `**/${glob}`))
    .flatMap((glob) => [glob, `${glob}/**`]);
  return (
    globs.length === 0 ||
    touchedFiles.some((file) => patterns.some((pattern) => path.matchesGlob(path.relative(directory, file), pattern)))
  );
}

/** Each file, followed by those of the project that it imports with `@path`. */
function addImports(files: readonly InstructionFile[], { cwd, userHome }: InstructionScope): InstructionFile[] {
  const { root } = readCheckout(cwd);
  const visited = new Set<string>();
  const expand = (file: InstructionFile, depth: number): InstructionFile[] => {
    const realPath = canonicalizePath(file.path);
    if (visited.has(realPath)) return [];
    visited.add(realPath);
    const references = depth < MAX_DEPTH ? [...file.text.replace(CODE, '').matchAll(IMPORT)] : [];
    const imports = references.flatMap(([, reference = '']) => {
      const target = expandTilde({ home: userHome }, reference.replaceAll('\\ ', ' '));
      const candidates = [target, target.replace(/[.,;:!?)]+$/, '')].map((name) =>
        path.resolve(path.dirname(realPath), name),
      );
      for (const candidate of candidates) {
        const text = isInside(candidate, root) ? readInstructionText(candidate) : undefined;
        // Claude asks before it loads an import from outside its directory.
        if (text)
          return expand(
            { path: candidate, text, directory: root, isOptional: file.isOptional || !isInside(candidate, cwd) },
            depth + 1,
          );
      }
      return [];
    });
    return [file, ...imports];
  };
  return files.flatMap((file) => expand(file, 0));
}

/** The index of the project's memory, which names the other files in its directory. */
function readMemory({ cwd, configDirectory }: InstructionScope, settings: JsonObject): InstructionFile[] {
  const directory = path.join(getProjectsDirectory(configDirectory), encodeProjectPath(getProjectRoot(cwd)), 'memory');
  const file = path.join(directory, 'MEMORY.md');
  const text = settings.autoMemoryEnabled === false ? undefined : readInstructionText(file);
  return text ? [{ path: file, text: text.split('\n', MAX_MEMORY_LINES).join('\n'), directory }] : [];
}
