import { vi } from 'vitest';

/** Presses a key until `dialogText` leaves the screen: Claude Code ignores keys for a moment after a dialog opens. */
export function dismissDialog(terminal, key: string, dialogText: string) {
  const press = () => {
    terminal.press(key);
    return terminal.waitUntilAbsent(dialogText, 2000);
  };
  return vi.waitFor(press, { timeout: 30_000 });
}
