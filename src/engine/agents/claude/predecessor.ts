import { statFile } from '../../platform/files.ts';
import type { FindPredecessor } from '../session-store.ts';
import { findLaterPrompts } from './later-prompts.ts';
import { isSessionOpen } from './live.ts';
import { findHomeDirectory } from './paths.ts';

/** For `--fork-session`, which names no parent: the fork's last message is the only reference to it. */
export const findClaudePredecessor: FindPredecessor = (_, { transcript, lastMessage }, candidates) => {
  if (!lastMessage || !transcript || statFile(transcript)) return undefined;
  const matches = candidates.flatMap(({ id, entry }) => {
    const laterPrompts = findLaterPrompts(entry, lastMessage);
    if (!laterPrompts) return [];
    const isOpen = [entry.path, transcript].some((path) => isSessionOpen(findHomeDirectory(path), id));
    return { id, isFork: true, isReplaced: laterPrompts.length === 0 && !isOpen };
  });
  return matches.find(({ isReplaced }) => isReplaced) ?? matches[0];
};
