import type { Segment } from './segments.ts';

/** Marks each location where text was truncated. */
export const TRUNCATION_MARKER = '[…]';

/** A growing selection of the segments of one text, with a marker for each gap. */
export class Excerpt {
  readonly segments: readonly Segment[];
  selectedCount = 0;
  readonly #isSelected: Uint8Array;
  readonly #measure: (text: string) => number;

  /** `measure` must be additive. */
  constructor(segments: readonly Segment[], measure: (text: string) => number) {
    this.segments = segments;
    this.#isSelected = new Uint8Array(segments.length);
    this.#measure = measure;
  }

  has(index: number): boolean {
    return this.#isSelected[index] === 1;
  }

  /** Selects or deselects a segment that is not in that state yet, and returns the change in size. */
  toggle(index: number): number {
    const getLocalSize = (): number => this.#measure(this.#formatSegment(index - 1) + this.#formatSegment(index));
    const previousSize = getLocalSize() + this.#measure(this.#formatStart());
    this.selectedCount += this.has(index) ? -1 : 1;
    this.#isSelected[index] = this.has(index) ? 0 : 1;
    return getLocalSize() + this.#measure(this.#formatStart()) - previousSize;
  }

  format(): string {
    return (this.#formatStart() + this.segments.map((_, index) => this.#formatSegment(index)).join('')).trimEnd();
  }

  #formatStart(): string {
    return this.selectedCount > 0 && !this.has(0) ? `${TRUNCATION_MARKER}\n` : '';
  }

  #formatSegment(index: number): string {
    if (!this.has(index)) return '';
    const { text, kind } = this.segments[index] as Segment;
    if (this.has(index + 1) || index === this.segments.length - 1) return text;
    // The next selected segment may be a list item, which must start a line.
    return `${text.trimEnd()}${kind === 'code' ? '\n' : ' '}${TRUNCATION_MARKER}\n`;
  }
}
