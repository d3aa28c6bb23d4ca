import { setFlagsFromString } from 'node:v8';

let isHeapGrowthLimited = false;

/** For large reads: by default V8 lets the heap grow to several times the live data. */
export function limitHeapGrowth(): void {
  if (isHeapGrowthLimited) return;
  isHeapGrowthLimited = true;
  setFlagsFromString('--heap-growing-percent=25');
}
