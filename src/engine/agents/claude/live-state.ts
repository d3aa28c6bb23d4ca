import { statFile } from '../../platform/files.ts';
import { readRecordsFromEnd } from '../../platform/records-from-end.ts';
import type { LiveSource, TurnState } from '../live.ts';
import { getLiveDirectory, listProcessRecords, type ProcessRecord } from './live.ts';
import { findTranscript, getTranscriptPath } from './paths.ts';
import { parseEntry } from './records.ts';

const MAX_TAIL_BYTES = 256 * 1024;

export const claudeLive: LiveSource = {
  getWatchPaths: (home) => [getLiveDirectory(home.dir)],

  listSessions: (home) =>
    listProcessRecords(home.dir).map((record) => {
      const file = (
        statFile(getTranscriptPath(home.dir, String(record.cwd), record.sessionId)) ??
        findTranscript(home.dir, record.sessionId)
      )?.path;
      return {
        id: record.sessionId,
        pid: record.pid,
        path: file,
        statePath: record.file,
        ...readTurnState(record, file),
      };
    }),
};

function readTurnState({ status, waitingFor, statusUpdatedAt }: ProcessRecord, file: string | undefined): TurnState {
  if (status === 'busy') return { state: 'working' };
  // "dialog open" is a menu that the user opened, such as /model.
  if (status === 'waiting' && waitingFor !== 'dialog open')
    return {
      state: 'waiting',
      waitingFor: waitingFor === 'input needed' ? 'question' : 'permission',
      promptId: String(statusUpdatedAt),
    };
  return file ? readOutcome(file) : { state: 'idle' };
}

/** The record says `idle` after an error too. */
function readOutcome(file: string): TurnState {
  for (const record of readRecordsFromEnd(file, '"message"', MAX_TAIL_BYTES)) {
    for (const part of parseEntry(record, { offset: 0, length: 0 }).parts) {
      if (part.type === 'stop' && part.reason === 'limit') return { state: 'limited', resetsAt: part.resetsAt };
      if (part.type === 'stop') return { state: part.reason === 'error' ? 'failed' : 'idle' };
      if (record.type === 'assistant' || (part.type === 'request' && part.via === 'typed')) return { state: 'idle' };
    }
  }
  return { state: 'idle' };
}
