/** A sort comparator that compares version components numerically. */
export function compareVersions(left: string, right: string): number {
  if (left === right) return 0;
  return left.localeCompare(right, 'en', { numeric: true });
}
