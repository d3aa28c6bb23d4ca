import { formatAmbiguityWarning, type SessionMatch } from '../engine/core/sessions/resolve.ts';
import type { Session } from '../engine/core/sessions/session.ts';
import { t } from './messages.ts';
import { printDiagnostic } from './output.ts';

/** A SESSION argument may be several words from a title. */
export function joinQuery(words: readonly string[]): string | undefined {
  return words.length > 0 ? words.join(' ') : undefined;
}

/** Prints the selected session and the reason, unless `query` was unambiguous. */
export function reportSelection(choice: SessionMatch, query: string | undefined): Session {
  if (query === undefined || choice.otherCandidates.length > 0)
    printDiagnostic(t.selected(choice.session.shortId, choice.reason));
  warnIfAmbiguous(choice);
  return choice.session;
}

export function warnIfAmbiguous(choice: SessionMatch): void {
  const warning = formatAmbiguityWarning(choice);
  if (warning) printDiagnostic(warning);
}
