import { expect, test } from 'vitest';
import { selectPanes } from '../../../src/ui/state/panes.ts';

test.for([[[]], [['claude']], [['codex']], [['claude', 'codex']]])(
  'the panes keep the registry order when the present agents are %j',
  ([presentIds]) => expect(selectPanes(presentIds)).toEqual(['claude', 'codex']),
);
