import { listForwardedVariables } from '../../agents/program.ts';
import type { Context } from '../../platform/context.ts';
import { formatShellCommand } from '../../platform/shell.ts';
import type { Launch } from './launch.ts';
import { t } from './messages.ts';
import type { TabFiles } from './tab-record.ts';
import type { Terminal } from './terminals/terminal.ts';

/** The script that a new tab runs. It acknowledges its start before anything that could wait for the user. */
export function buildTabScript(ctx: Context, { argv, cwd, env }: Launch, terminal: Terminal, files: TabFiles): string {
  const forwardedVariables = Object.fromEntries(listForwardedVariables().map((name) => [name, ctx.env[name]]));
  const variables = Object.entries({ ...forwardedVariables, ...env }).map(([name, value]) =>
    value === undefined ? `unset ${name}` : `export ${name}=${formatShellCommand([value])}`,
  );
  // A macOS app has not read the user's profile, which is where a provider's key is exported.
  const needsProfile = ctx.platform === 'darwin' && !terminal.typed && !terminal.multiplexer;
  const record = formatShellCommand([files.record]);
  return [
    '#!/bin/sh',
    'if [ "$1" != again ]; then',
    `  ${formatShellCommand(['/bin/mv', files.script, files.claimedScript])} || exit`,
    `  echo "pid=$$" >>${record}`,
    ...(needsProfile ? [`  exec ${buildLoginCommand(ctx, files.claimedScript)}`] : []),
    'fi',
    formatShellCommand(['/bin/rm', '-f', files.claimedScript]),
    ...variables,
    `${formatShellCommand(['cd', cwd])} && ${formatShellCommand(argv)}`,
    'code=$?',
    `echo "exitCode=$code" >>${record}`,
    // Without the pause the tab would close on the error before it can be read. A crash may have left the tty in raw mode.
    `[ "$code" = 0 ] || { stty sane 2>/dev/null; ${formatShellCommand(['echo', t.exitedWithError])}; read -r _; }`,
    '',
  ].join('\n');
}

function buildLoginCommand(ctx: Context, script: string): string {
  const shell = ctx.env.SHELL || '/bin/zsh';
  // csh accepts -l only as its sole option.
  const options = shell.endsWith('csh') ? ['-c'] : ['-l', '-i', '-c'];
  return formatShellCommand([shell, ...options, formatShellCommand(['/bin/sh', script, 'again'])]);
}
