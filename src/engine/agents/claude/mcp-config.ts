import { mkdirSync, rmdirSync } from 'node:fs';
import { ignoreErrors } from '../../platform/files.ts';
import { asObject, isObject, type JsonObject } from '../../platform/json.ts';
import type { McpConfig } from '../mcp-config.ts';
import { getStatePath } from './login.ts';

type Table = Record<string, unknown>;

export const claudeMcpConfig: McpConfig = {
  getPath: getStatePath,
  tryLock: (file) =>
    ignoreErrors(() => {
      mkdirSync(`${file}.lock`);
      return { [Symbol.dispose]: () => rmdirSync(`${file}.lock`) };
    }),
  listServers,
  setServer,
};

/** User-scope and local-scope servers, keyed by the JSON of `[name, project directory or null]`. */
function listServers(state: JsonObject): Map<string, unknown> {
  const scopes = [[null, state] as const, ...Object.entries(asObject(state.projects))];
  return new Map(
    scopes.flatMap(([project, scope]) =>
      Object.entries(asObject(asObject(scope).mcpServers)).map(
        ([name, server]) => [JSON.stringify([name, project]), server] as const,
      ),
    ),
  );
}

/** An undefined `server` is dropped when `state` is serialized. Returns the server's name. */
function setServer(state: Table, id: string, server: unknown): string {
  const [name, project] = JSON.parse(id) as [string, string | null];
  const scope = project === null ? state : ensureTable(ensureTable(state, 'projects'), project);
  ensureTable(scope, 'mcpServers')[name] = server;
  return name;
}

function ensureTable(parent: Table, key: string): Table {
  if (!isObject(parent[key])) parent[key] = {};
  return parent[key] as Table;
}
