import * as z from 'zod/mini';
import { buildStep, type Step, type StepKind } from '../../../core/operations/plan.ts';

export const irreversibleKind: StepKind<null> = {
  name: 'final',
  schema: z.null(),
  isIrreversible: true,
  undo: () => [],
  readState: () => 'retained',
};

/** A step that is logged but has no undo: rebuilding a cache, or work that another program does. */
export function buildIrreversibleStep(summary: string, apply: Step['apply']): Step {
  return buildStep(irreversibleKind, summary, null, apply);
}
