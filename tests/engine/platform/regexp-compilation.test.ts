import { cachedDataVersionTag } from 'node:v8';
import { expect, test } from 'vitest';
import { runWithoutRegExpOptimizer } from '../../../src/engine/platform/regexp-compilation.ts';

test('restores the V8 flags that cached bytecode depends on, also after an exception', () => {
  const initialTag = cachedDataVersionTag();
  expect(runWithoutRegExpOptimizer(cachedDataVersionTag)).not.toBe(initialTag);
  expect(() => runWithoutRegExpOptimizer(() => JSON.parse('{'))).toThrow(SyntaxError);
  expect(cachedDataVersionTag()).toBe(initialTag);
});
