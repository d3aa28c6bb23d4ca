import { setFlagsFromString } from 'node:v8';

/**
 * Calls `run` with V8's peephole optimizer for regular expressions disabled. For synchronous work that runs hundreds of
 * patterns on short texts, the optimizer costs more than it saves.
 */
export function runWithoutRegExpOptimizer<Result>(run: () => Result): Result {
  setFlagsFromString('--no-regexp-peephole-optimization');
  try {
    return run();
  } finally {
    // While a flag differs from its default, V8 rejects the cached bytecode of every module that is loaded.
    setFlagsFromString('--regexp-peephole-optimization');
  }
}
