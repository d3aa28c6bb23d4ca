import * as z from 'zod/mini';
import { buildStep, type Step, type StepKind, type StepState } from '../../core/operations/plan.ts';
import type { Context } from '../../platform/context.ts';
import { defineMessages } from '../../platform/language.ts';
import type { ReceivedUpdates } from './cache.ts';
import { addNote, assertNoteFits, readNotes, removeNote, writeNotes } from './notes.ts';

const t = defineMessages(
  { add: (id: string) => `Queue a note for ${id}`, remove: (id: string) => `Remove the note for ${id}` },
  { add: (id) => `为 ${id} 排队一条说明`, remove: (id) => `移除给 ${id} 的说明` },
);

const schema = z.object({ receiverId: z.string(), id: z.string(), text: z.string(), isAdded: z.boolean() });
type NoteChange = z.infer<typeof schema>;

export const noteKind: StepKind<NoteChange> = {
  name: 'note',
  schema,
  undo(ctx, change): Step[] {
    if (readNoteState(ctx, change) !== 'applied') return [];
    const { receiverId, id, text, isAdded } = change;
    const inverse = { ...change, isAdded: !isAdded };
    return isAdded
      ? [buildStep(noteKind, t.remove(receiverId), inverse, (now) => removeNote(now, receiverId, id))]
      : [
          buildStep(noteKind, t.add(receiverId), inverse, (now) =>
            writeNotes(now, receiverId, [{ id, text, updateIds: [] }]),
          ),
        ];
  },
  readState: readNoteState,
};

/** Throws if one update cannot carry `text` together with the undelivered notes. */
export function planNoteSteps(ctx: Context, receiverId: string, received: ReceivedUpdates, text: string): Step[] {
  assertNoteFits(ctx, receiverId, received, text);
  const id = `${ctx.now()}-${crypto.randomUUID()}`;
  const change = { receiverId, id, text, isAdded: true };
  return [buildStep(noteKind, t.add(receiverId), change, (now) => addNote(now, receiverId, received, id, text))];
}

function readNoteState(ctx: Context, { receiverId, id, isAdded }: NoteChange): StepState {
  return readNotes(ctx, receiverId).some((note) => note.id === id) === isAdded ? 'applied' : 'reverted';
}
