import type { Context, Environment } from '../../../platform/context.ts';

/** The environment for git and npm. They read the proxy variables, but not the macOS system proxy. */
export async function buildNetworkEnvironment(ctx: Context): Promise<Environment> {
  const env = { ...ctx.env, GIT_TERMINAL_PROMPT: '0' };
  const hasProxy = Object.entries(ctx.env).some(([name, value]) => value && /^(?:https?|all)_proxy$/i.test(name));
  if (hasProxy || ctx.platform !== 'darwin') return env;
  return { ...parseProxyVariables((await ctx.run(['scutil', '--proxy'])).stdout), ...env };
}

function parseProxyVariables(settings: string): Environment {
  const getField = (name: string): string | undefined => new RegExp(`^\\s*${name} : (\\S+)`, 'm').exec(settings)?.[1];
  const getProxyUrl = (kind: string, scheme: string): string | undefined =>
    getField(`${kind}Enable`) === '1'
      ? `${scheme}://${getField(`${kind}Proxy`)}:${getField(`${kind}Port`)}`
      : undefined;
  const socks = getProxyUrl('SOCKS', 'socks5h');
  const exceptions = /ExceptionsList : <array> \{([^}]*)\}/.exec(settings)?.[1] ?? '';
  return {
    http_proxy: getProxyUrl('HTTP', 'http') ?? socks,
    https_proxy: getProxyUrl('HTTPS', 'http') ?? socks,
    no_proxy: [...exceptions.matchAll(/\d+ : \*?(\S+)/g)].map(([, host]) => host).join(',') || undefined,
  };
}
