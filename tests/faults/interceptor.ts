// A setup file: it must wrap node:fs before any library stores a reference to one of its functions.
import fs from 'node:fs';
import { createRequire, syncBuiltinESMExports } from 'node:module';

export interface Mutation {
  readonly label: string;
  /** Whether it fails on a full disk. */
  readonly needsSpace: boolean;
  /** Performs the given fraction of a write. */
  readonly runPartially?: (fraction: number) => void;
}

const ALLOCATING = 'appendFile copyFile cp link mkdir mkdtemp open symlink write writeFile writev';
const NON_ALLOCATING = 'chmod fchmod fdatasync fsync ftruncate futimes rename rm rmdir truncate unlink utimes';

// An overwrite within one page is atomic.
const PAGE_BYTES = 4096;

let listener: ((mutation: Mutation) => void) | undefined;
let depth = 0;

/** Calls `onMutation` before each change that `work` makes to the disk. It fails the change by throwing. */
export async function interceptMutations(onMutation, work) {
  listener = onMutation;
  try {
    return await work();
  } finally {
    listener = undefined;
  }
}

/** Reports one mutation and performs it. Calls that it or the listener makes are not reported. */
export function runMutation(mutation: Mutation | undefined, perform) {
  depth += 1;
  try {
    if (depth === 1 && mutation) listener?.(mutation);
    return perform();
  } finally {
    depth -= 1;
  }
}

function describeCall(name, original, [target, ...rest]): Mutation | undefined {
  if (!listener || depth > 0 || target === 1 || target === 2) return undefined;
  if (name === 'open' && !isWriteFlag(rest[0])) return undefined;
  if (name === 'mkdir' && fs.existsSync(target)) return undefined;
  const mutation = { label: `${name} ${target}`, needsSpace: ALLOCATING.split(' ').includes(name) };
  const [content, option, length, position] = rest;
  if (name === 'write' && typeof length === 'number') {
    const overwrites = typeof position === 'number' && position + length <= fs.fstatSync(target).size;
    if (overwrites && (position % PAGE_BYTES) + length <= PAGE_BYTES) return mutation;
    return {
      ...mutation,
      runPartially: (fraction) => original(target, content, option, Math.floor(length * fraction), position),
    };
  }
  if (!['write', 'writeFile', 'appendFile'].includes(name)) return mutation;
  const runPartially = (fraction) => original(target, content.slice(0, Math.floor(content.length * fraction)), option);
  return { ...mutation, runPartially };
}

function isWriteFlag(flag = 'r') {
  return typeof flag === 'number' ? (flag & fs.constants.O_CREAT) !== 0 : !flag.startsWith('r');
}

for (const name of `${ALLOCATING} ${NON_ALLOCATING}`.split(' ')) {
  const original = fs[`${name}Sync`];
  fs[`${name}Sync`] = (...args) => runMutation(describeCall(name, original, args), () => original(...args));
  const originalAsync = fs.promises[name];
  if (originalAsync) {
    fs.promises[name] = async (...args) =>
      runMutation(describeCall(name, original, args), () => originalAsync(...args));
  }
}
syncBuiltinESMExports();

// SQLite writes from native code, so each statement that changes another program's database is one mutation.
const Database = createRequire(import.meta.url)('better-sqlite3');
const statementPrototype = Object.getPrototypeOf(new Database(':memory:').prepare('SELECT 1'));
const runStatement = statementPrototype.run;
statementPrototype.run = function (...args) {
  const isMutation = /^(?:UPDATE|INSERT|DELETE|COMMIT)/.test(this.source) && !this.database.name.includes('ccx-cache');
  const mutation = isMutation ? { label: `sqlite ${this.source}`, needsSpace: true } : undefined;
  return runMutation(mutation, () => runStatement.apply(this, args));
};
