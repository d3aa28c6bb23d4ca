import { rmSync } from 'node:fs';
import { writePrivateFile } from '../../platform/write.ts';
import { RELAYED_ID_PREFIX } from '../relay.ts';
import type { Message, SessionWriter } from '../writer.ts';
import { type CallCodex, withAppServer } from './app-server.ts';
import { getConfiguredProvider, readCodexConfig } from './config.ts';
import { codexApp } from './desktop.ts';
import { assignToProject } from './projects.ts';
import * as records from './records.ts';

export const codexWriter: SessionWriter = {
  planSession(ctx, home, { cwd, branch, messages }): ReturnType<SessionWriter['planSession']> {
    const at = ctx.now();
    // Codex's own ids start with the time, so those of one minute share their first eight characters.
    const id = crypto.randomUUID();
    const provider = getConfiguredProvider(readCodexConfig(home.dir));
    const rolloutRecords = [
      records.buildSessionMeta({ id, cwd, provider, at, branch }),
      ...groupIntoTurns(messages).flatMap((turn, index) =>
        buildTurnRecords({ threadId: id, turnId: records.createCodexId(at + index), at }, turn),
      ),
    ];
    const content = rolloutRecords.map((record, ordinal) => records.formatRecordLine(record, at, ordinal)).join('');
    return { id, path: records.buildRolloutPath(home.dir, id, at), content };
  },
  // Until it has been resumed once, a thread is not in the picker and shows no history. No model is called.
  async createSession(ctx, home, { id: threadId, path, content }, name, project): Promise<void> {
    const hasApp = codexApp.find(ctx) !== undefined;
    const registerThread = async (call: CallCodex): Promise<void> => {
      await call('thread/resume', { threadId, excludeTurns: true });
      await call('thread/name/set', { threadId, name });
      // An older Codex has no projects, and the thread is usable without one.
      if (hasApp) await assignToProject(call, threadId, project).catch(() => {});
    };
    writePrivateFile(path, content, { durable: true });
    try {
      await withAppServer(ctx, home, registerThread, { experimentalApi: hasApp });
    } catch (error) {
      // Codex cannot archive a thread that it does not list.
      rmSync(path, { force: true });
      throw error;
    }
  },
  async archiveSession(ctx, home, { id: threadId }): Promise<void> {
    await withAppServer(ctx, home, (call) => call('thread/archive', { threadId }));
  },
  async restoreSession(ctx, home, { id: threadId }): Promise<void> {
    await withAppServer(ctx, home, (call) => call('thread/unarchive', { threadId }));
  },
};

/** Codex collapses all but a turn's last message, so the closing summary must not share a turn with a reply. */
function groupIntoTurns(messages: readonly Message[]): Message[][] {
  const turns: Message[][] = [];
  for (const [index, message] of messages.entries()) {
    const startsRequest = message.role === 'user' && messages[index - 1]?.role !== 'user';
    if (startsRequest || index === messages.length - 2) turns.push([]);
    turns.at(-1)?.push(message);
  }
  return turns;
}

function buildTurnRecords(turn: records.Turn, messages: readonly Message[]): records.RolloutRecord[] {
  const body = messages.flatMap(({ role, text }, index) => {
    const id = `${RELAYED_ID_PREFIX}${turn.turnId}-${index}`;
    if (role === 'briefing') return records.buildModelMessage('developer', text);
    return role === 'user' ? records.buildUserMessage(turn, id, text) : records.buildAgentMessage(turn, id, text);
  });
  return [records.buildTurnStarted(turn), ...body, records.buildTurnCompleted(turn, null)];
}
