// Graceful shutdown of Codex's daemon and desktop app.
import type { Context } from '../../../platform/context.ts';
import type { AgentRuntime } from '../../agent.ts';

const BUNDLE_ID = 'com.openai.codex';
const APP = `application id "${BUNDLE_ID}"`;

export async function stopDaemon(ctx: Context, home: AgentRuntime): Promise<void> {
  const argv = [home.getProgram(), 'app-server', 'daemon', 'stop'];
  await ctx.run(argv, { env: home.processEnv });
}

export async function isAppRunning(ctx: Context): Promise<boolean> {
  return (
    ctx.platform === 'darwin' && (await ctx.run(['osascript', '-e', `${APP} is running`])).stdout.trim() === 'true'
  );
}

export async function quitApp(ctx: Context): Promise<void> {
  await ctx.run(['osascript', '-e', `if ${APP} is running then tell ${APP} to quit`]);
}

export async function reopenApp(ctx: Context): Promise<void> {
  await ctx.run(['open', '-b', BUNDLE_ID]);
}
