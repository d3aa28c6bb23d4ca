import type { Context } from '../platform/context.ts';

/** How one agent's CLI is found and started. */
export interface Launcher {
  /** Candidate paths of the CLI that the agent's desktop app bundles. */
  listBundledPrograms(ctx: Context): string[];
  readonly installCommand: string;
  /** The maximum size of a new session that leaves enough of the context window free. */
  readonly contextBytes: number;
  /** The time to live of the vendor's prompt cache. */
  readonly cacheMinutes: number;
  buildResumeArguments(id: string, cwd: string): string[];
}
