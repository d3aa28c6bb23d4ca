// Markers on the content that ccx injects into a session, which distinguish it from the session's progress.

/** A Claude record that ccx wrote has this field set to true. */
export const RELAYED_FIELD = 'ccxRelayed';

/** A Codex item that ccx wrote has an id that starts with this. */
export const RELAYED_ID_PREFIX = 'ccx-';

/** The id of an update whose first section is a recap starts with this. */
export const RECAP_ID_PREFIX = 'r-';

const OPENING_TAG = /<ccx-[a-z]+\b(?:[^>\n]{0,80}?\bid=["']?([\w.:-]+))?/;

export function wrapRelay(kind: 'handoff' | 'update', id: string, body: string): string {
  return `<ccx-${kind} id="${id}">\n${body}\n</ccx-${kind}>`;
}

/**
 * The id of a relay ('' if it has none), or undefined for other text. Only for injected context and
 * hidden records: a user may paste the tag. It need not come first, since an agent may prefix long context with a notice.
 */
export function findRelayId(injected: string): string | undefined {
  const match = OPENING_TAG.exec(injected.slice(0, 1000));
  return match ? (match[1] ?? '') : undefined;
}
