// The smallest possible agent: read-only, with one JSON file per session.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { DEFAULT_ACCOUNT } from '../../src/engine/agents/agent.ts';
import { createFileStore, readFileEntry } from '../../src/engine/agents/file-store.ts';
import { listDirectory } from '../../src/engine/platform/files.ts';

const readNote = (file) => JSON.parse(readFileSync(file, 'utf8'));

const sessions = {
  ...createFileStore((entry) => {
    const { id, cwd, events } = readNote(entry.path);
    return { id, kind: 'interactive', cwd, resumeCwd: cwd, firstRequest: events[0].text };
  }),
  listEntries: ({ dir }) =>
    listDirectory(path.join(dir, 'notes')).flatMap(({ name }) => readFileEntry(path.join(dir, 'notes', name)) ?? []),
  findEntry: (homeDirectory, id) => readFileEntry(path.join(homeDirectory, 'notes', `${id}.json`)),
  readConversation(location) {
    const { cwd, events } = readNote(location.path);
    return { events, continued: false, cursor: {}, setting: { cwd }, skipped: 0, gaps: 0 };
  },
  getWatchPaths: ({ dir }) => [path.join(dir, 'notes')],
  findHomeDirectory: (location) => path.resolve(location.path, '../..'),
};

export const notepad = {
  id: 'notepad',
  label: 'Notepad',
  color: 'green',
  aliases: ['np'],
  homeVariables: ['NOTEPAD_HOME'],
  sessionVariables: [],
  historyDirectory: 'notes',
  getDefaultHome: ({ env, home }) => ({
    agent: 'notepad',
    account: DEFAULT_ACCOUNT,
    dir: env.NOTEPAD_HOME ?? path.join(home, '.notepad'),
    env: {},
  }),
  getCallingSessionId: () => undefined,
  adapter: { sessions: () => sessions },
};
