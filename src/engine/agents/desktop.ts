import type { Context } from '../platform/context.ts';

/** One agent's desktop app, which exists on macOS. */
export interface DesktopApp {
  readonly name: string;
  /** Where it is installed, if it is. */
  find(ctx: Context): string | undefined;
  /** The URL that opens a stored session; undefined when the app has archived it. */
  getSessionUrl(ctx: Context, id: string): string | undefined;
  /** The URL that starts a conversation in `directory` with `prompt` filled in, not sent. */
  getNewSessionUrl(directory: string, prompt: string): string;
}
