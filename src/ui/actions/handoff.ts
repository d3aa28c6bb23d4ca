import { isAtLimit } from '../../engine/core/sessions/session.ts';
import type { HandoffDialog } from '../state/state.ts';
import type { HandoffRequest, Target } from '../worker/changes.ts';
import type { AppContext } from './app.ts';
import { t } from './messages.ts';
import { openSession } from './open.ts';

/** Opens the handoff dialog and loads its plans. Goes to an existing partner at once, unless there is a prompt for it. */
export async function previewHandoff(app: AppContext, input: HandoffRequest, isEditing = false): Promise<void> {
  // The copy's identity distinguishes this dialog from a later one for the same session.
  const request = { ...input };
  const { store, workers } = app;
  const getOpenDialog = (): HandoffDialog | undefined => {
    const { dialog } = store.get();
    return dialog?.kind === 'handoff' && dialog.request === request ? dialog : undefined;
  };
  const updateDialog = (values: Partial<HandoffDialog>): void => {
    const dialog = getOpenDialog();
    if (dialog) store.set({ dialog: { ...dialog, ...values } });
  };
  const showPartner = async (partner: Target): Promise<void> => {
    const dialog = getOpenDialog();
    if (dialog?.isEditing || dialog?.prompt) updateDialog({ partner, isEditing: true });
    else if (dialog) await goToPartner(app, partner);
  };

  const prompt = !isEditing && isAtLimit(request.session, store.get().now) ? t.continuePrompt : '';
  store.set({
    dialog: {
      kind: 'handoff',
      request,
      size: 'summarized',
      launchTarget: 'here',
      launchTargets: [],
      prompt,
      isEditing,
    },
  });
  try {
    const launchTargets = store.get().demo
      ? (['here'] as const)
      : await workers.call('changes', 'getLaunchTargets', request);
    updateDialog({ launchTargets, launchTarget: launchTargets[0] });
    for (const size of ['summarized', 'full'] as const) {
      if (!getOpenDialog() || getOpenDialog()?.progress) return;
      const prepared = await workers.call('changes', 'prepareHandoff', { ...request, full: size === 'full' });
      if ('token' in prepared) updateDialog({ [size]: prepared });
      else if (size === 'summarized') return await showPartner(prepared);
    }
  } catch (error) {
    if (getOpenDialog()) store.set({ dialog: undefined });
    throw error;
  }
}

export function goToPartner(app: AppContext, partner: Target, prompt?: string): Promise<void> {
  app.store.set({ dialog: undefined });
  return openSession(app, partner, 'tab', { prompt });
}
