// In milliseconds.
export const MINUTE = 60_000;
export const HOUR = 3_600_000;
export const DAY = 86_400_000;

/** Epoch milliseconds from a timestamp in another program's JSON. */
export function parseTime(value: unknown): number | undefined {
  return (typeof value === 'string' && Date.parse(value)) || undefined;
}

/** The time format of `--json` output. */
export function formatIsoTime(time: number | undefined): string | null {
  return time === undefined ? null : new Date(time).toISOString();
}
