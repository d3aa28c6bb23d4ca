/** The default size of a digest, in UTF-8 bytes. */
export const DEFAULT_BUDGET: number = 48 * 1024;
