// The files and identifiers that the agent worked with, of which the next turn is likely to need many.
import type { Event, EventOf } from '../../agents/events.ts';
import { getProjectRelativePath } from './entry.ts';
import type { EventIndex } from './event-index.ts';
import { cleanText } from './markup.ts';

/** A file, or an identifier with the file in which it occurred. */
export interface WorkingSetItem {
  /** '' for an identifier that occurred in a search or another command. */
  readonly file: string;
  readonly identifier?: string;
  score: number;
}

const FILE_PATH =
  /(?<![\w./*:-])(?:[\w.@~-]*\/)*[\w-]+(?:\.[\w-]+)*\.(?:[cm]?[jt]sx?|vue|svelte|go|mod|py|rs|rb|java|kts?|swift|c|cc|cpp|h|hpp|cs|php|exs?|dart|lua|zig|sh|ps1|sql|mdx?|jsonc?|ya?ml|toml|xml|html|s?css|svg|txt|tf|proto)\b(?![.(]\w|\()/g;
/** camelCase, PascalCase with two words, or snake_case. */
const IDENTIFIER =
  /(?<![\w/-])(?=\w{6,60}\b)(?:[A-Za-z][A-Za-z\d]*[a-z][A-Z][a-z]|[A-Za-z][A-Za-z\d]*_[A-Za-z])\w*(?![\w/]|\.\w{1,4}\b(?!\())/g;
const MAX_STEP_COUNT = 80;
/** In steps. */
const HALF_WEIGHT_AGE = 30;
/** Relative to an identifier. */
const FILE_WEIGHT = 3;
const MAX_TEXT_LENGTH = 6000;

/** Highest score first. Recent and repeated use raises a score. */
export function listWorkingSet({ events, getIndexes }: EventIndex, cwd: string): WorkingSetItem[] {
  const items = new Map<string, WorkingSetItem>();
  const steps = (['edit', 'command', 'tool'] as const)
    .flatMap((type) => getIndexes(type).slice(-MAX_STEP_COUNT))
    .sort((a, b) => b - a)
    .slice(0, MAX_STEP_COUNT);
  const addItem = (file: string, identifier: string | undefined, weight: number): void => {
    const item = items.getOrInsert(identifier ?? `/${file}`, { file, identifier, score: 0 });
    item.score += weight;
    if (!item.file) Object.assign(item, { file });
  };
  for (const [age, index] of steps.entries()) {
    const event = events[index] as EventOf<'edit' | 'command' | 'tool'>;
    const weight = 1 / (1 + age / HALF_WEIGHT_AGE);
    const input = event.type === 'edit' ? '' : cleanText(getInput(event)).slice(0, MAX_TEXT_LENGTH);
    const paths = event.type === 'edit' ? [cleanText(event.path)] : [...new Set(input.match(FILE_PATH))];
    const files = paths.map((file) => getProjectRelativePath(file, cwd).replace(/^\.\//, ''));
    for (const file of files) addItem(file, undefined, (weight * FILE_WEIGHT) / Math.sqrt(files.length));
    const text = event.type === 'edit' ? cleanText(event.diff()).slice(0, MAX_TEXT_LENGTH) : input;
    for (const identifier of new Set(text.match(IDENTIFIER)))
      addItem(files.length === 1 ? (files[0] ?? '') : '', identifier, weight);
  }
  return [...items.values()].sort((a, b) => b.score - a.score);
}

function getInput(event: Event): string {
  return event.type === 'command' ? event.command : event.type === 'tool' ? event.detail : '';
}
