import { clamp } from '../../engine/platform/clamp.ts';
import type { UserAction } from '../worker/queries.ts';
import type { SelectDialog, State } from './state.ts';
import { type Line, span } from './text/line.ts';

interface Option {
  readonly cells: readonly Line[];
  readonly current?: boolean;
  readonly action: UserAction;
}

/** The dialog's options and the selected index, which defaults to the first option that is not `current`. */
export function getMenu({ data }: State, dialog: SelectDialog): { options: readonly Option[]; index: number } {
  const options = getOptions(data, dialog);
  const index = dialog.index ?? options.findIndex(({ current }) => !current);
  return { options, index: clamp(index, 0, options.length - 1) };
}

export function moveSelection(state: State, dialog: SelectDialog, by: number): State {
  const { options, index } = getMenu(state, dialog);
  const count = options.length;
  return count ? { ...state, dialog: { ...dialog, index: (index + by + count) % count } } : state;
}

export function getSelectedAction(state: State): UserAction | undefined {
  if (state.dialog?.kind !== 'select') return undefined;
  const { options, index } = getMenu(state, state.dialog);
  return options[index]?.action;
}

function getOptions(data: State['data'], dialog: SelectDialog): Option[] {
  if ('choices' in dialog) {
    return dialog.choices.map(({ label, cost, action }) => ({ cells: [[span(label)], [span(cost, 'dim')]], action }));
  }
  const command = dialog.table === 'usage' ? 'useAccount' : 'useProvider';
  const items = data[dialog.table]?.items ?? [];
  return items.map((item) => ({ ...item, action: { kind: 'change', change: item.changes[command] } }));
}
