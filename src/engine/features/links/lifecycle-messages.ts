import { defineMessages, pluralize } from '../../platform/language.ts';

export const t = defineMessages(
  {
    moveLink: (agent: string, from: string, to: string) => `Move the link of ${agent} ${from} to ${to}`,
    linkMovedHere: (partner: string, id: string) =>
      `ccx: the link with ${partner} moved to this session. To unlink: ccx unlink ${id}`,
    linkNotMoved: (partner: string, predecessor: string, command: string) =>
      `ccx: this session is not linked; the link with ${partner} stays with ${predecessor}. To move it here: ${command}`,
    linkMovedAway: (partner: string, successor: string, command: string) =>
      `ccx: this session is no longer linked; its link with ${partner} moved to ${successor}. To move it back: ${command}`,
    linkMoved: (session: string, partner: string, successor: string) =>
      `The link of ${session} with ${partner} has moved to ${successor}.`,
    predecessors: (session: string) => `the sessions that ${session} replaced`,
    turnsForwarded: (turnCount: number, source: string, receiver: string) =>
      `${receiver} still receives ${pluralize(turnCount, 'undelivered turn')} of ${source} with its next prompt.`,
    turnsDropped: (turnCount: number, source: string, receiver: string, command: string) =>
      `${receiver} will not receive ${pluralize(turnCount, 'undelivered turn')} of ${source}. To read the session: ${command}`,
    notesDropped: (noteCount: number, receiver: string) =>
      `${receiver} will not receive ${pluralize(noteCount, 'undelivered note')}.`,
    noteQueued: (agent: string) => `${agent} receives the note with its next prompt.`,
    promptDelivered: 'ccx: this session has already received that prompt, with an update.',
    noteTooLong: (size: number, limit: number) =>
      `The undelivered notes would be ${size} bytes, and an update carries at most ${limit}.`,
    noteTooLongHint: 'Shorten --note, or say it in the session: its turns are delivered too.',
    noteAdded: (noteCount: number) => `added ${pluralize(noteCount, 'handoff note')}`,
  },
  {
    moveLink: (agent, from, to) => `将 ${agent} ${from} 的关联转移到 ${to}`,
    linkMovedHere: (partner, id) => `ccx：与 ${partner} 的关联已转移到本会话。解除关联：ccx unlink ${id}`,
    linkNotMoved: (partner, predecessor, command) =>
      `ccx：本会话没有关联；与 ${partner} 的关联仍属于 ${predecessor}。转移到本会话：${command}`,
    linkMovedAway: (partner, successor, command) =>
      `ccx：本会话已不再关联；它与 ${partner} 的关联已转移到 ${successor}。转移回来：${command}`,
    linkMoved: (session, partner, successor) => `${session} 与 ${partner} 的关联已转移到 ${successor}。`,
    predecessors: (session) => `${session} 所接替的会话`,
    turnsForwarded: (turnCount, source, receiver) =>
      `${receiver} 仍会随下一条提示词收到 ${source} 未送达的 ${turnCount} 轮。`,
    turnsDropped: (turnCount, source, receiver, command) =>
      `${receiver} 将不会收到 ${source} 未送达的 ${turnCount} 轮。查看该会话：${command}`,
    notesDropped: (noteCount, receiver) => `${receiver} 将不会收到 ${noteCount} 条未送达的备注。`,
    noteQueued: (agent) => `${agent} 会随下一条提示词收到备注。`,
    promptDelivered: 'ccx：本会话已随一次更新收到过该提示词。',
    noteTooLong: (size, limit) => `未送达的备注将达到 ${size} 字节，而一次更新最多携带 ${limit} 字节。`,
    noteTooLongHint: '请缩短 --note，或直接在会话中说明：会话的轮次同样会送达。',
    noteAdded: (noteCount) => `已加入 ${noteCount} 条交接备注`,
  },
);
