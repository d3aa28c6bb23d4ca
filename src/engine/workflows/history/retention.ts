// The limits on retained operations that docs/undo.md states.
import { DAY } from '../../platform/time.ts';

export const MIN_COUNT = 10;
export const MAX_COUNT = 500;
export const MAX_AGE_MS: number = 90 * DAY;
export const MAX_BYTES: number = 100 * 1024 * 1024;
