import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import type { AgentHome } from '../../agents/agent.ts';
import type { Login } from '../../agents/login.ts';
import { createRuntime } from '../../agents/program.ts';
import { loadCapability } from '../../agents/registry.ts';
import type { Context, Environment } from '../../platform/context.ts';
import { ignoreMissing, tryReadObject } from '../../platform/files.ts';
import { asNumber, asObject } from '../../platform/json.ts';
import { getCachePath } from '../../platform/paths.ts';
import { HOUR } from '../../platform/time.ts';
import { tryWriteFile } from '../../platform/write.ts';

/** A login in the system keychain can expire with no file change, so the agent is queried again after this. */
const CACHE_TTL_MS = HOUR;

/** The login according to files and the agent's cached response. Starts no process. */
export function getCachedLogin(ctx: Context, home: AgentHome): Login {
  const storedLogin = loadCapability(home.agent, 'auth').readLogin(ctx, home);
  return applyExpiry(ctx, { ...storedLogin, ...readLoginCache(ctx, home, storedLogin)?.login });
}

/** `getCachedLogin`, querying the agent unless it recently reported that the account is signed in. */
export async function checkLogin(ctx: Context, home: AgentHome, { force = false } = {}): Promise<Login> {
  // A query would make the agent create its directory.
  if (!existsSync(home.dir)) return { signedIn: false };
  const storedLogin = loadCapability(home.agent, 'auth').readLogin(ctx, home);
  const cached = readLoginCache(ctx, home, storedLogin);
  if (force || !cached?.login.signedIn || ctx.now() - cached.at > CACHE_TTL_MS) {
    const login = await loadCapability(home.agent, 'auth')
      .queryLogin(ctx, createRuntime(ctx, clearLoginOverrides(home)))
      .catch((): Login => ({}));
    tryWriteFile(
      getLoginCachePath(ctx, home),
      JSON.stringify({ stamp: getLoginRevision(home, storedLogin), at: ctx.now(), login }),
    );
    return applyExpiry(ctx, { ...storedLogin, ...login });
  }
  return getCachedLogin(ctx, home);
}

/** The same account, started without the variables that would override its login. */
export function clearLoginOverrides(home: AgentHome): AgentHome {
  const cleared: Environment = Object.fromEntries(
    loadCapability(home.agent, 'auth').overridingVariables.map((name) => [name, undefined]),
  );
  return { ...home, env: { ...cleared, ...home.env } };
}

/** The exported variables that would override an account's login. */
export function listExportedOverrides(ctx: Context, home: AgentHome): string[] {
  return loadCapability(home.agent, 'auth').overridingVariables.filter(
    (name) => !/^(?:0|false|)$/i.test(ctx.env[name] ?? ''),
  );
}

/** Whether an exported key comes with another server's address. Without the key, the login would be sent there. */
export function hasGatewayKey(ctx: Context, home: AgentHome): boolean {
  const endpoint = ctx.env[loadCapability(home.agent, 'auth').endpointVariable];
  const isRemote = endpoint && !/^https?:\/\/(?:127\.0\.0\.1|localhost|\[::1\])(?:[:/]|$)/.test(endpoint);
  return Boolean(isRemote) && listExportedOverrides(ctx, home).length > 0;
}

function applyExpiry(ctx: Context, login: Login): Login {
  return login.expiresAt !== undefined && login.expiresAt <= ctx.now() ? { ...login, signedIn: false } : login;
}

function readLoginCache(ctx: Context, home: AgentHome, storedLogin: Login): { at: number; login: Login } | undefined {
  const { stamp, at, login } = tryReadObject(getLoginCachePath(ctx, home));
  return stamp === getLoginRevision(home, storedLogin) ? { at: asNumber(at) ?? 0, login: asObject(login) } : undefined;
}

function getLoginRevision(home: AgentHome, storedLogin: Login): string {
  const stats = ignoreMissing(() => statSync(path.join(home.dir, loadCapability(home.agent, 'auth').credentialFile)));
  return JSON.stringify([home.dir, stats?.mtimeMs, stats?.size, storedLogin.email, storedLogin.organizationId]);
}

function getLoginCachePath(ctx: Context, home: AgentHome): string {
  return getCachePath(ctx, 'logins', `${home.agent}-${home.account}.json`);
}
