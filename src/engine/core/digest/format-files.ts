// The digest's list of files: those that were changed, then others in play, each with the identifiers used in it.
import type { EventOf } from '../../agents/events.ts';
import { getProjectRelativePath } from './entry.ts';
import type { EventIndex } from './event-index.ts';
import { buildIdfModel } from './idf.ts';
import { cleanLine, EDIT_MARK, formatInlineCode } from './markup.ts';
import { t } from './messages.ts';
import type { WorkingSetItem } from './working-set.ts';

type Measure = (text: string) => number;

/** Per file. A longer list is no longer a guide to the file. */
const MAX_IDENTIFIER_COUNT = 20;

export class FileList {
  readonly #measure: Measure;
  readonly #changedFiles: ReadonlySet<string>;
  /** The identifiers of each listed file. '' holds those of no particular file. */
  readonly #listed = new Map<string, string[]>();

  /** Lists the changed files that fit in `maxSize`. Recent files and those with rare names have priority. */
  constructor(eventIndex: EventIndex, cwd: string, maxSize: number, measure: Measure) {
    const files = listChangedPaths(eventIndex, cwd);
    this.#measure = measure;
    this.#changedFiles = new Set(files);
    const idf = buildIdfModel(files);
    const scores = files.map(
      (_, index) => idf.getPeakRarity(index) * 2 + (0.3 * index) / files.length + (index >= files.length - 5 ? 1 : 0),
    );
    let remainingSize = maxSize;
    for (const index of [...files.keys()].sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0))) {
      const file = files[index] ?? '';
      remainingSize -= measure(this.#formatFile(file)) + 1;
      if (remainingSize < 0 && this.#listed.size > 0) break;
      this.#listed.set(file, []);
    }
  }

  /** Adds the first `items` that `shownText` does not mention, while the list stays within `maxSize`. */
  addWorkingSet(items: readonly WorkingSetItem[], shownText: string, maxSize: number): void {
    const shownWords = new Set(shownText.match(/\w{6,}/g));
    let remainingSize = maxSize - this.#measure(`${this.format()}\n\n${t.filesInPlay}`);
    for (const { file: path, identifier } of items) {
      // A command may name a file relative to another directory.
      const file =
        this.#listed.keys().find((listed) => listed.endsWith(`/${path}`) || path.endsWith(`/${listed}`)) ?? path;
      if (identifier && (this.#listed.get(file)?.length ?? 0) >= MAX_IDENTIFIER_COUNT) continue;
      if (identifier ? shownWords.has(identifier) : this.#listed.has(file) || shownText.includes(file)) continue;
      remainingSize -=
        (this.#listed.has(file) ? 0 : this.#measure(this.#formatFile(file)) + 1) +
        (identifier ? identifier.length + 2 : 0);
      if (remainingSize < 0) return;
      this.#listed.getOrInsert(file, []).push(...(identifier ? [identifier] : []));
    }
  }

  format(): string {
    const formatLines = (isChanged: boolean): string[] =>
      [...this.#listed]
        .filter(([file]) => this.#changedFiles.has(file) === isChanged)
        .map(
          ([file, identifiers]) => this.#formatFile(file) + (identifiers.length ? `: ${identifiers.join(', ')}` : ''),
        )
        .sort();
    const [changedLines, otherLines] = [formatLines(true), formatLines(false)];
    const omittedCount = this.#changedFiles.size - changedLines.length;
    const sections = [
      changedLines.length
        ? [t.filesChanged(this.#changedFiles.size), ...changedLines, ...(omittedCount ? [t.more(omittedCount)] : [])]
        : [],
      otherLines.length ? [t.filesInPlay, ...otherLines] : [],
    ];
    return sections.flatMap((lines) => lines.join('\n') || []).join('\n\n');
  }

  #formatFile(file: string): string {
    return `- ${this.#changedFiles.has(file) ? `${EDIT_MARK} ` : ''}${file ? formatInlineCode(cleanLine(file, 300)) : t.inCommands}`;
  }
}

/** Oldest last edit first. */
function listChangedPaths({ events, getIndexes }: EventIndex, cwd: string): string[] {
  const newestFirst = new Set<string>();
  for (const index of getIndexes('edit').toReversed()) {
    const { path, outcome } = events[index] as EventOf<'edit'>;
    if (outcome === 'ok') newestFirst.add(path);
  }
  return [...new Set([...newestFirst].map((file) => getProjectRelativePath(file, cwd)))].reverse();
}
