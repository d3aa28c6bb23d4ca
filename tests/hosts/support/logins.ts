import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const FAR_FUTURE_MS = Date.UTC(2099, 0);

/** Environment variables that point Claude Code at the mock and keep its temporary files inside the home. */
export function createMockEnvironment(dir: string, url: string) {
  const tempDir = path.join(dir, 'tmp');
  mkdirSync(tempDir, { recursive: true, mode: 0o700 });
  return {
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
    CLAUDE_CODE_TMPDIR: tempDir,
    XDG_RUNTIME_DIR: tempDir,
    // Codex installs no helper programs in a home under the temporary directory.
    TMPDIR: tempDir,
    // macOS has no network namespace. The mock closes each tunnel that is requested of it.
    ...(process.platform === 'darwin' && { HTTPS_PROXY: url, NO_PROXY: '127.0.0.1,localhost' }),
  };
}

/**
 * A made-up subscription in a Claude config directory; requests carry the token `claude-token-NAME`.
 * `stateFile` is next to the default directory, and inside any other.
 */
export function signInToClaude(
  dir: string,
  { name = 'dev', trusted = [], stateFile = path.join(dir, '.claude.json') },
) {
  writeConfigFile(stateFile, {
    hasCompletedOnboarding: true,
    hasSeenAutoDefaultNudge: true,
    hasSeenAutoDefaultNotice: true,
    projects: Object.fromEntries(trusted.map((directory) => [directory, { hasTrustDialogAccepted: true }])),
    oauthAccount: {
      accountUuid: deriveUuid(name),
      emailAddress: `${name}@example.invalid`,
      organizationUuid: deriveUuid(`${name}'s organization`),
      organizationName: `${name}'s organization`,
    },
  });
  writeConfigFile(path.join(dir, '.credentials.json'), {
    claudeAiOauth: {
      accessToken: `claude-token-${name}`,
      refreshToken: 'made-up',
      expiresAt: FAR_FUTURE_MS,
      scopes: ['user:inference', 'user:profile', 'user:sessions:claude_code'],
      subscriptionType: 'max',
      rateLimitTier: 'default_claude_max_5x',
    },
  });
}

/** A made-up ChatGPT login in a Codex home. Returns the token that its requests carry. */
export function signInToCodex(dir: string, { name = 'dev' } = {}) {
  const account = { chatgpt_plan_type: 'plus', chatgpt_account_id: deriveUuid(name), chatgpt_user_id: `user-${name}` };
  const claims = {
    email: `${name}@example.invalid`,
    exp: FAR_FUTURE_MS / 1000,
    'https://api.openai.com/auth': account,
  };
  const encode = (part) => Buffer.from(JSON.stringify(part)).toString('base64url');
  const token = `${encode({ alg: 'none' })}.${encode(claims)}.unsigned`;
  writeConfigFile(path.join(dir, 'auth.json'), {
    auth_mode: 'chatgpt',
    tokens: { id_token: token, access_token: token, refresh_token: 'made-up', account_id: deriveUuid(name) },
    last_refresh: new Date().toISOString(),
  });
  return token;
}

/** Signs both agents in under a home directory, and points Codex's providers `openai`, `alpha` and `beta` at the mock. */
export function prepareAgents(home: string, url: string, { trusted = [], codexProvider = 'openai' }) {
  const [claudeDir, codexDir] = [path.join(home, '.claude'), path.join(home, '.codex')];
  signInToClaude(claudeDir, { trusted, stateFile: path.join(home, '.claude.json') });
  writeConfigFile(path.join(claudeDir, 'settings.json'), {
    permissions: { allow: ['Bash', 'Edit', 'Write', 'Read'], defaultMode: 'default' },
  });
  const formatProvider = (id) => `
[model_providers.${id}]
name = "${id}"
base_url = "${url}/${id}/v1"
experimental_bearer_token = "codex-token-${id}"
`;
  writeConfigFile(
    path.join(codexDir, 'config.toml'),
    `model = "gpt-6.2-sol"
model_provider = "${codexProvider}"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
openai_base_url = "${url}/openai/v1"
chatgpt_base_url = "${url}/backend-api/"

[notice]
hide_rate_limit_model_nudge = true

[analytics]
enabled = false

[features]
apps = false
remote_plugin = false
daemon_updates = false

[tools.update_plan]
enabled = true
${formatProvider('alpha')}${formatProvider('beta')}${trusted.map((directory) => `\n[projects.${JSON.stringify(directory)}]\ntrust_level = "trusted"\n`).join('')}`,
  );
  return { codexToken: signInToCodex(codexDir) };
}

function deriveUuid(name) {
  const hex = createHash('sha256').update(name).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

function writeConfigFile(file, content) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`, { mode: 0o600 });
}
