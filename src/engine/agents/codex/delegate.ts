import { existsSync } from 'node:fs';
import path from 'node:path';
import { UserError } from '../../platform/errors.ts';
import { asArray, asObject, isObject, type JsonObject } from '../../platform/json.ts';
import { defineMessages } from '../../platform/language.ts';
import { writePrivateFile } from '../../platform/write.ts';
import type { AgentHome } from '../agent.ts';
import type { Delegate, Invocation, Turn, TurnContext } from '../delegate.ts';
import { PLUGIN_NAME } from '../plugin-host.ts';
import {
  buildConfigOverride,
  buildConfinementArguments,
  buildNoServerArguments,
  type ConfigScope,
  getProfilePath,
} from './confinement.ts';
import { readExecError, readExecEvents, readTotalTokenUsage } from './exec-events.ts';
import { codexPluginHost } from './plugin.ts';

const t = defineMessages(
  {
    noProfile: (name: string, file: string) => `Codex has no profile ${name}: ${file} does not exist.`,
    noProfileHint: 'Create that file, or omit --profile.',
    commaInImage: (file: string) => `Codex cannot attach ${file}, as it splits the path at its comma.`,
    commaInImageHint: 'Copy the image to a path without one.',
  },
  {
    noProfile: (name, file) => `Codex 没有配置档 ${name}：${file} 不存在。`,
    noProfileHint: '请创建该文件，或去掉 --profile。',
    commaInImage: (file) => `Codex 无法附加 ${file}，因为它会在逗号处拆分路径。`,
    commaInImageHint: '请将图片复制到不含逗号的路径。',
  },
);

export const codexDelegate: Delegate = {
  hasNativeReview: true,
  subagentSummary:
    "OpenAI's Codex does the task, on the user's Codex quota and with no Claude request. Use it when the user asks for Codex or for a second opinion from another model.",
  check({ profile, images }, home): void {
    // Codex itself ignores a profile that does not exist.
    if (profile && !existsSync(getProfilePath(home, profile))) {
      throw new UserError(t.noProfile(profile, getProfilePath(home, profile)), t.noProfileHint);
    }
    const imageWithComma = images.find((image) => image.includes(','));
    if (imageWithComma) throw new UserError(t.commaInImage(imageWithComma), t.commaInImageHint);
  },

  buildInvocation(_ctx, turn, location): Invocation {
    const scope = { home: location.home, cwd: location.cwd, copy: location.copy, profile: turn.profile };
    const args = [
      ...['exec', '--json', '--skip-git-repo-check', '--thread-source=ccx'],
      ...(turn.autoReview ? ['--approve-for-me'] : buildConfinementArguments(scope, turn.sandbox)),
      ...(turn.model ? [`--model=${turn.model}`] : []),
      ...(turn.profile ? [`--profile=${turn.profile}`] : []),
      ...(turn.local ? ['--oss', `--local-provider=${turn.local}`] : []),
      ...(turn.effort ? buildConfigOverride('model_reasoning_effort', turn.effort) : []),
      ...(turn.search ? buildConfigOverride('web_search', 'live') : []),
      ...(turn.fast ? buildConfigOverride('service_tier', 'fast') : []),
      ...(turn.lean ? buildLeanArguments(turn, scope) : buildNoCcxServerArguments(location.home)),
      ...(location.notesServer ? buildNotesArguments(location.notesServer) : []),
      ...turn.addDirs.map((directory) => `--add-dir=${directory}`),
      ...buildTaskArguments(turn, location),
    ];
    return { args, input: turn.nativeReview ? '' : turn.prompt };
  },

  createReader: ({ continues }, home) => readExecEvents(continues && readTotalTokenUsage(home.dir, continues.session)),
  readError: readExecError,
};

// --ignore-user-config would also drop the user's provider and model.
function buildLeanArguments({ sandbox }: Turn, scope: ConfigScope): string[] {
  return [
    ...(sandbox === 'ro' ? [] : buildNoServerArguments(scope)),
    ...['hooks', 'memories'].flatMap((feature) => buildConfigOverride(`features.${feature}`, false)),
    ...buildConfigOverride('skills.include_instructions', false),
    ...buildConfigOverride('notify', []),
  ];
}

// Codex takes two seconds to exit if any MCP server is running, and a job can read sessions with `ccx show`.
function buildNoCcxServerArguments(home: AgentHome): string[] {
  return codexPluginHost
    .listInstalled(home)
    .flatMap(({ id }) => buildConfigOverride(`plugins.${id}.mcp_servers.${PLUGIN_NAME}.enabled`, false));
}

function buildNotesArguments([command, ...args]: readonly string[]): string[] {
  const server = { command, args, required: true, default_tools_approval_mode: 'approve' };
  return Object.entries(server).flatMap(([key, value]) => buildConfigOverride(`mcp_servers.ccx_notes.${key}`, value));
}

function buildTaskArguments(
  { nativeReview, continues, schema, images }: Turn,
  { jobDirectory }: TurnContext,
): string[] {
  if (nativeReview) {
    return [
      'review',
      nativeReview.kind === 'uncommitted' ? '--uncommitted' : `--${nativeReview.kind}=${nativeReview.ref}`,
    ];
  }
  const schemaFile = path.join(jobDirectory, 'schema.json');
  if (schema) writePrivateFile(schemaFile, JSON.stringify(toStrictSchema(schema)));
  return [
    ...(continues ? [continues.fork ? 'fork' : 'resume'] : []),
    ...(schema ? [`--output-schema=${schemaFile}`] : []),
    ...images.map((image) => `--image=${image}`),
    ...['--', ...(continues ? [continues.session] : []), '-'],
  ];
}

/** Codex sends a schema as strict, and the API rejects objects that allow additional or optional properties. */
function toStrictSchema(schema: JsonObject): JsonObject {
  const convertChild = (value: unknown): unknown => (isObject(value) ? toStrictSchema(value) : value);
  const strictSchema: Record<string, unknown> = { ...schema };
  for (const key of ['properties', '$defs', 'definitions'].filter((name) => isObject(schema[name]))) {
    strictSchema[key] = Object.fromEntries(
      Object.entries(asObject(schema[key])).map(([name, part]) => [name, convertChild(part)]),
    );
  }
  if (schema.anyOf) strictSchema.anyOf = asArray(schema.anyOf).map(convertChild);
  if (schema.items) strictSchema.items = convertChild(schema.items);
  if (!isObject(schema.properties)) return strictSchema;
  return { ...strictSchema, required: Object.keys(schema.properties), additionalProperties: false };
}
