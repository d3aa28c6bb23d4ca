import type { Context } from '../../platform/context.ts';
import { isOverlapping } from '../../platform/paths.ts';
import { findProgram } from '../../platform/programs.ts';
import type { Turn } from '../delegate.ts';
import { readPermissionSettings, type SettingsScope } from './permission-settings.ts';

const READ_TOOLS = ['Read', 'Grep', 'Glob'];
const WEB_TOOLS = ['WebSearch', 'WebFetch'];
export const EDIT_TOOLS: readonly string[] = ['Edit', 'Write', 'NotebookEdit'];

/** The flags that confine a headless run to `sandbox`, whatever the user's settings allow. */
export function buildConfinementArguments(
  ctx: Context,
  scope: SettingsScope,
  { sandbox, search, autoReview, fast }: Pick<Turn, 'sandbox' | 'search' | 'autoReview' | 'fast'>,
): string[] {
  const webTools = search ? WEB_TOOLS : [];
  const { copy } = scope;
  const { allow, deny, ask, deniedPaths, writableDirectories, isSandboxed } = readPermissionSettings(scope);
  const settings = {
    ...(fast && { fastMode: true }),
    // Claude Code does not find all of a checkout's settings from its copy.
    ...(copy && { permissions: { deny, ask } }),
    ...(copy && isSandboxed && { sandbox: { enabled: true, filesystem: deniedPaths } }),
  };
  if (sandbox !== 'write') {
    const allowed = sandbox === 'full' ? [...READ_TOOLS, ...WEB_TOOLS, 'Bash', ...EDIT_TOOLS] : webTools;
    return [
      `--permission-mode=${sandbox === 'ro' ? 'dontAsk' : 'acceptEdits'}`,
      // The user's allow rules hold in every mode, so a read-only job must not have the other tools at all.
      ...(sandbox === 'ro' ? [`--tools=${[...READ_TOOLS, ...webTools]}`, '--strict-mcp-config'] : []),
      ...(allowed.length > 0 ? [`--allowedTools=${allowed}`] : []),
      ...(fast || copy ? [`--settings=${JSON.stringify(settings)}`] : []),
    ];
  }

  const hasShell = process.platform !== 'linux' || ['bwrap', 'socat'].every((name) => findProgram(ctx, name));
  const shellSandbox = {
    enabled: true,
    failIfUnavailable: hasShell,
    autoAllowBashIfSandboxed: true,
    allowUnsandboxedCommands: Boolean(autoReview),
    ...(copy && { filesystem: deniedPaths }),
  };
  // No setting removes a writable directory, but a deny rule outranks it.
  const isCheckoutWritable = copy && writableDirectories.some((directory) => isOverlapping(directory, copy.checkout));
  const checkoutRules = isCheckoutWritable ? [`Edit(/${copy.checkout.replace(/[\\*?[\]]/g, '\\$&')}/**)`] : [];
  // An allow rule for Edit, or an excluded command, would write outside the project. Only a policy can set those
  // aside, and it sets aside every other rule too, so the ones to keep are restated.
  const policy = {
    allowManagedPermissionRulesOnly: true,
    permissions: {
      allow: [...webTools, ...allow.filter((rule) => /^(?:mcp__|Web|Read|Skill)/.test(rule))],
      deny: [...deny, ...checkoutRules],
      ask,
    },
    sandbox: shellSandbox,
  };
  return [
    `--permission-mode=${autoReview ? 'auto' : 'acceptEdits'}`,
    ...(hasShell ? [] : [`--tools=${[...READ_TOOLS, ...EDIT_TOOLS, ...webTools]}`]),
    `--settings=${JSON.stringify({ ...settings, sandbox: shellSandbox })}`,
    `--managed-settings=${JSON.stringify(policy)}`,
  ];
}
