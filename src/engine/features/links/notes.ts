// Notes for a partner that already exists. Like turns, one is delivered only while an update that carried it is live.

import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { listDirectory } from '../../platform/files.ts';
import { defineStore } from '../../platform/json-store.ts';
import { getDataPath } from '../../platform/paths.ts';
import type { ReceivedUpdates } from './cache.ts';
import { t } from './lifecycle-messages.ts';

export interface Note {
  readonly id: string;
  /** Redacted and formatted for the receiver. */
  readonly text: string;
  /** The updates that carried it. */
  readonly updateIds: readonly string[];
}

/** Leaves over half of an update to turns. */
const MAX_NOTE_BYTES = 4000;

const store = defineStore<Note>({
  version: 1,
  hasChecksum: true,
  get schema() {
    return z.object({ id: z.string(), text: z.string(), updateIds: z.array(z.string()) });
  },
});

/** Oldest first. */
export function readUndeliveredNotes(ctx: Context, receiverId: string, received: ReceivedUpdates): Note[] {
  return readNotes(ctx, receiverId).filter((note) => !isDelivered(note, received));
}

/** Throws if one update cannot carry `text` together with the undelivered notes. */
export function assertNoteFits(ctx: Context, receiverId: string, received: ReceivedUpdates, text: string): void {
  const size = measureNotes(ctx, receiverId, received, text);
  if (size > MAX_NOTE_BYTES) throw new UserError(t.noteTooLong(size, MAX_NOTE_BYTES), t.noteTooLongHint);
}

export function canAddNote(ctx: Context, receiverId: string, received: ReceivedUpdates, text: string): boolean {
  return measureNotes(ctx, receiverId, received, text) <= MAX_NOTE_BYTES;
}

/** Removes the note `id`, whose text is arriving another way. Returns false if an update has delivered it already. */
export function withdrawNote(
  ctx: Context,
  receiverId: string,
  id: string,
  readReceived: () => ReceivedUpdates,
): boolean {
  const note = readNotes(ctx, receiverId).find((candidate) => candidate.id === id);
  if (note && isDelivered(note, readReceived())) return false;
  if (note) removeNote(ctx, receiverId, id);
  return true;
}

/** Stores a note, and removes the receiver's delivered ones. */
export function addNote(ctx: Context, receiverId: string, received: ReceivedUpdates, id: string, text: string): void {
  const notes = readNotes(ctx, receiverId);
  for (const note of notes) if (isDelivered(note, received)) removeNote(ctx, receiverId, note.id);
  if (notes.some((note) => note.text === text && !isDelivered(note, received))) return;
  writeNotes(ctx, receiverId, [{ id, text, updateIds: [] }]);
}

export function removeNote(ctx: Context, receiverId: string, id: string): void {
  rmSync(getNoteFile(ctx, receiverId, id), { force: true });
}

export function recordNotesSent(ctx: Context, receiverId: string, notes: readonly Note[], updateId: string): void {
  const sentNotes = notes.map((note) => ({ ...note, updateIds: [...note.updateIds, updateId] }));
  writeNotes(ctx, receiverId, sentNotes);
}

export function writeNotes(ctx: Context, receiverId: string, notes: readonly Note[]): void {
  for (const note of notes) store.write(getNoteFile(ctx, receiverId, note.id), note);
}

export function readNotes(ctx: Context, receiverId: string): Note[] {
  const directory = getNotesDirectory(ctx, receiverId);
  const names = listDirectory(directory).flatMap(({ name }) => (name.endsWith('.json') ? name : []));
  return names.sort().flatMap((name) => store.read(`${directory}/${name}`) ?? []);
}

function measureNotes(ctx: Context, receiverId: string, received: ReceivedUpdates, text: string): number {
  const texts = [...readUndeliveredNotes(ctx, receiverId, received).map((note) => note.text), text];
  return Buffer.byteLength(texts.join('\n\n'));
}

function isDelivered(note: Note, received: ReceivedUpdates): boolean {
  return note.updateIds.some((id) => received.updates.includes(id));
}

function getNoteFile(ctx: Context, receiverId: string, id: string): string {
  return `${getNotesDirectory(ctx, receiverId)}/${encodeURIComponent(id)}.json`;
}

export function getNotesDirectory(ctx: Context, receiverId: string): string {
  return getDataPath(ctx, 'links', 'notes', encodeURIComponent(receiverId));
}
