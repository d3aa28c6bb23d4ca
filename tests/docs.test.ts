import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { describe, expect, test } from 'vitest';
import { buildFullProgram, REFERENCE_FILE, renderReferencePage } from '../scripts/write-reference.ts';
import { getPackageRoot } from '../src/engine/platform/install.ts';

const root = getPackageRoot();
const listFiles = (directory, name) =>
  readdirSync(path.join(root, directory), { recursive: true, encoding: 'utf8' })
    .filter((file) => name.test(file))
    .map((file) => path.join(directory, file));
const manual = listFiles('docs', /\.md$/);
const pages = ['README.md', 'CHANGELOG.md', ...manual, ...listFiles('plugin', /\.md$/)];
const program = await buildFullProgram();

const FENCED = /^ *```\w*\n([\s\S]*?)^ *```$/gm;
const readPage = (page) => readFileSync(path.resolve(root, page), 'utf8');
const stripCodeBlocks = (text) => text.replace(FENCED, '');
const listCaptures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const listCodeSpans = (text) => listCaptures(stripCodeBlocks(text), /`([^`]+)`/g);
const listAnchors = (page) =>
  listCaptures(stripCodeBlocks(readPage(page)), /^#+ (.*)/gm).map((title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

/** The words after `ccx` in each command that a page shows. */
function extractCommands(text: string): string[][] {
  const lines = [...listCodeSpans(text), ...listCaptures(text, FENCED).flatMap((block) => block.split('\n'))];
  return lines
    .flatMap((line) => listCaptures(line, /(?:^\s*|^\$ |^!|\| |&& |\$\()ccx ([^|&)#>\\]*)/g))
    .map((rest) => rest.replace(/"[^"]*"|'[^']*'/g, 'TEXT').match(/[^\s[\]]+/g) ?? []);
}

function findUnknownWords([word, ...rest]: string[], command: Command = program): string[] {
  if (word === undefined || word === '--') return [];
  const child = command.commands.find((subcommand) => subcommand.name() === word);
  const isFlag = /^--?[a-zA-Z]/.test(word);
  const isKnown = isFlag
    ? word === '--help' || command.options.some(({ long, short }) => word === long || word === short)
    : child || command.commands.length === 0 || /^[A-Z]+$/.test(word);
  return isKnown ? findUnknownWords(rest, child ?? command) : [word];
}

test('the reference is current; npm run docs writes it', async () => {
  expect(readPage(REFERENCE_FILE)).toBe(await renderReferencePage());
});

test('the README lists every page', () => {
  expect(manual.filter((page) => !readPage('README.md').includes(`(${page})`))).toEqual([]);
});

test('an unknown command or flag is detected', () => {
  const text = '`ccx lst`, `ccx account add x --nope`\n```sh\nccx export | ccx import - --to codex --never\n```';
  expect(extractCommands(text).flatMap((words) => findUnknownWords(words))).toEqual(['lst', '--nope', '--never']);
});

describe.each(pages)('%s', (page) => {
  test('its links resolve to a file and a heading', () => {
    const broken = listCaptures(stripCodeBlocks(readPage(page)), /\]\((?!https?:)([^)]+)\)/g).filter((link) => {
      const [file, anchor] = link.split('#');
      const target = file ? path.resolve(root, path.dirname(page), file) : path.resolve(root, page);
      return !existsSync(target) || (anchor && !listAnchors(target).includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  test('the source files that it names exist', () => {
    const files = listCodeSpans(readPage(page)).filter((span) => /^[a-z][\w/-]*\/[\w.-]+\.(?:ts|[cm]js)$/.test(span));
    const exists = (file) => ['.', 'src', 'src/engine'].some((base) => existsSync(path.join(root, base, file)));
    expect(files.filter((file) => !exists(file))).toEqual([]);
  });

  test('its commands and flags exist', () => {
    // The first column of that page quotes other tools.
    const text = page.endsWith('migrating.md') ? readPage(page).replace(/^\|[^|]*/gm, '') : readPage(page);
    // `ccx computer` is started by the plugin alone, and has no entry in the parser.
    const documentedCommands = extractCommands(text).filter(([name]) => name !== 'computer');
    expect(
      documentedCommands.filter((words) => findUnknownWords(words).length > 0).map((words) => words.join(' ')),
    ).toEqual([]);
  });
});
