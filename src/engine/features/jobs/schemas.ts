import type { JsonObject } from '../../platform/json.ts';

export const SEVERITIES = ['critical', 'high', 'medium', 'low'] as const;

const buildStringSchema = (description: string): JsonObject => ({ type: 'string', description });
const buildEnumSchema = (...values: readonly string[]): JsonObject => ({ type: 'string', enum: values });
const buildArraySchema = (items: JsonObject): JsonObject => ({ type: 'array', items });

// Strict, as OpenAI's API demands: every property is required and no other is allowed.
const buildObjectSchema = (properties: JsonObject): JsonObject => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

export const BUNDLED_SCHEMAS: Readonly<Record<string, JsonObject>> = {
  'review-findings': buildObjectSchema({
    verdict: buildEnumSchema('approve', 'needs-changes'),
    summary: buildStringSchema('The state of the change, in two or three sentences'),
    findings: buildArraySchema(
      buildObjectSchema({
        severity: buildEnumSchema(...SEVERITIES),
        title: buildStringSchema('The defect, in one line'),
        file: buildStringSchema("Path from the repository's root"),
        line: { type: 'integer', description: 'Line in the new version of the file, counted from 1' },
        detail: buildStringSchema('What goes wrong, and for which input'),
        suggestion: buildStringSchema('The fix, or an empty string'),
      }),
    ),
  }),
  verdict: buildObjectSchema({
    verdict: buildEnumSchema('yes', 'no', 'unsure'),
    confidence: buildEnumSchema('high', 'medium', 'low'),
    reasoning: buildStringSchema('Why'),
    evidence: buildArraySchema(buildStringSchema('A file and line, or a command and its result')),
  }),
  'task-report': buildObjectSchema({
    status: buildEnumSchema('done', 'partial', 'blocked'),
    summary: buildStringSchema('What was done'),
    changes: buildArraySchema(
      buildObjectSchema({ file: buildStringSchema('Path'), change: buildStringSchema('What changed and why') }),
    ),
    checks: buildArraySchema(
      buildObjectSchema({ command: buildStringSchema('A command that was run'), passed: { type: 'boolean' } }),
    ),
    remaining: buildArraySchema(buildStringSchema('Work that is left, or what blocks it')),
  }),
  'patch-plan': buildObjectSchema({
    summary: buildStringSchema('The approach'),
    steps: buildArraySchema(
      buildObjectSchema({
        file: buildStringSchema('Path'),
        action: buildEnumSchema('add', 'change', 'delete'),
        description: buildStringSchema('The edit to make'),
      }),
    ),
    risks: buildArraySchema(buildStringSchema('What could break')),
    checks: buildArraySchema(buildStringSchema('A command that would show the plan worked')),
  }),
};
