// The terminals that are focused through D-Bus.
import type { Context } from '../../../platform/context.ts';
import { t } from '../messages.ts';
import { type FocusOutcome, runCommand, type Terminal } from './terminal.ts';

export const gnomeTerminal: Terminal = {
  id: 'gnome-terminal',
  name: 'GNOME Terminal',
  variables: ['GNOME_TERMINAL_SCREEN', 'GNOME_TERMINAL_SERVICE'],
  executable: /\/gnome-terminal-server$/,
  open: (_ctx, { script }) => [['gnome-terminal', '--tab', '--active', '--', 'sh', script]],

  async focus(ctx): Promise<FocusOutcome | undefined> {
    const { GNOME_TERMINAL_SERVICE: service, GNOME_TERMINAL_SCREEN: screen } = ctx.env;
    if (!service || !screen) return undefined;
    // The search provider for GNOME Shell selects a tab by its UUID, and reports no error for an unknown one.
    const uuid = screen.slice(screen.lastIndexOf('/') + 1).replaceAll('_', '-');
    const method = 'org.gnome.Shell.SearchProvider2.ActivateResult';
    const args = [`string:${uuid}`, 'array:string:', 'uint32:0'];
    const reply = await callMethod(ctx, service, '/org/gnome/Terminal/SearchProvider', method, ...args);
    return reply === undefined ? { kind: 'unfocusable', hint: t.enableSearchProvider } : { kind: 'requested' };
  },
};

export const konsole: Terminal = {
  id: 'konsole',
  name: 'Konsole',
  variables: ['KONSOLE_VERSION'],
  extraVariables: ['KONSOLE_DBUS_SERVICE', 'KONSOLE_DBUS_SESSION', 'KONSOLE_DBUS_WINDOW'],
  executable: /(?:^|\/)konsole$/,
  blocking: true,
  open: (_ctx, { script }) => [['konsole', '--new-tab', '-e', 'sh', script]],

  async focus(ctx): Promise<FocusOutcome | undefined> {
    const { KONSOLE_DBUS_SERVICE: service, KONSOLE_DBUS_SESSION: session, KONSOLE_DBUS_WINDOW: window } = ctx.env;
    if (!service || !session || !window) return undefined;
    const sessionId = session.slice(session.lastIndexOf('/') + 1);
    await callMethod(ctx, service, window, 'org.kde.konsole.Window.setCurrentSession', `int32:${sessionId}`);
    const current = await callMethod(ctx, service, window, 'org.kde.konsole.Window.currentSession');
    if (current !== `int32 ${sessionId}`) return undefined;
    const mainWindow = window.replace('/Windows/', '/konsole/MainWindow_');
    return { kind: (await raiseQtWindow(ctx, service, mainWindow)) ? 'focused' : 'requested' };
  },
};

/** Returns whether the window is active afterwards. */
async function raiseQtWindow(ctx: Context, service: string, window: string): Promise<boolean> {
  const widget = 'org.qtproject.Qt.QWidget';
  const query = ['org.freedesktop.DBus.Properties.Get', `string:${widget}`, 'string:isActiveWindow'];
  const isActive = async (): Promise<boolean> =>
    (await callMethod(ctx, service, window, ...query))?.endsWith('true') ?? false;
  if (await isActive()) return true;
  // `raise` does not move the keyboard focus; mapping the window again does. On Wayland that would lose its position.
  for (const method of ctx.env.WAYLAND_DISPLAY ? ['raise'] : ['hide', 'show'])
    await callMethod(ctx, service, window, `${widget}.${method}`);
  return isActive();
}

/** The reply as `dbus-send` prints it, or undefined on an error. */
async function callMethod(ctx: Context, service: string, ...call: string[]): Promise<string | undefined> {
  const { ok, stdout } = await runCommand(ctx, [
    'dbus-send',
    '--session',
    '--print-reply=literal',
    `--dest=${service}`,
    ...call,
  ]);
  return ok ? stdout.trim() : undefined;
}
