import type { StepKind } from '../../core/operations/plan.ts';
import { configKind } from './config-step.ts';
import { modelChoiceKind } from './models.ts';
import { retagKind } from './retag-step.ts';
import { providerTableKind } from './table-step.ts';

export const providerStepKinds: readonly StepKind<unknown>[] = [
  configKind,
  modelChoiceKind,
  providerTableKind,
  retagKind,
];
