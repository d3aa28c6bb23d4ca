import type { TurnEvent } from '../../agents/delegate.ts';
import type { LogEntry } from './job.ts';

/** The accumulated events of a turn. */
export interface TurnSummary {
  session?: string;
  /** Only the last message is the reply: progress messages can match a schema too. */
  message: string;
  notice?: string;
  finalEvent?: Extract<TurnEvent, { type: 'done' | 'failed' }>;
  readonly tools: Map<string, number>;
  readonly edits: Set<string>;
  readonly denied: Set<string>;
  readonly warnings: Set<string>;
}

export function createTurnSummary(): TurnSummary {
  return { message: '', tools: new Map(), edits: new Set(), denied: new Set(), warnings: new Set() };
}

/** Adds `event` to `summary`, and returns its log entry if it has one. */
export function addTurnEvent(summary: TurnSummary, event: TurnEvent): Omit<LogEntry, 'at'> | undefined {
  switch (event.type) {
    case 'session':
      summary.session = event.id;
      return undefined;
    case 'warning':
      summary.warnings.add(event.text);
      return { kind: 'notice', text: event.text };
    case 'done':
    case 'failed':
      summary.finalEvent = event;
      if (event.type === 'done' && event.message) summary.message = event.message;
      return undefined;
    case 'tool':
    case 'denied': {
      const callCount = (summary.tools.get(event.name) ?? 0) + (event.type === 'tool' ? 1 : -1);
      if (callCount > 0) summary.tools.set(event.name, callCount);
      else summary.tools.delete(event.name);
      if (event.type === 'denied') summary.denied.add(event.name);
      else for (const file of event.edits ?? []) summary.edits.add(file);
      return { kind: event.type, text: `${event.name} ${event.detail}` };
    }
    default:
      if (!event.text.trim()) return undefined;
      if (event.type !== 'reasoning') summary[event.type] = event.text;
      return { kind: event.type, text: event.text };
  }
}
