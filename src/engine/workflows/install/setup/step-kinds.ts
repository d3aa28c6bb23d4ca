import type { StepKind } from '../../../core/operations/plan.ts';
import { filesKind } from './files-step.ts';
import { irreversibleKind } from './irreversible-step.ts';
import { migrationKind } from './migration-step.ts';
import { approvalKind, pluginKind } from './plugin-steps.ts';

export const setupStepKinds: readonly StepKind<unknown>[] = [
  filesKind,
  pluginKind,
  approvalKind,
  migrationKind,
  irreversibleKind,
];
