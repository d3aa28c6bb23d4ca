/** Events with their deferred text read. */
export const resolveEvents = ({ events }) =>
  events.map((event) =>
    Object.fromEntries(
      Object.entries(event).map(([key, value]) => [key, typeof value === 'function' ? value() : value]),
    ),
  );

/** One line per event. ^ marks an inherited one, and ~ one that ccx wrote. */
export const formatEvents = ({ events }) =>
  events.map((event) => {
    const kind = event.via ?? event.reason ?? event.change ?? (event.by === 'user' ? '!' : event.type);
    const label = [kind, event.outcome ?? event.status ?? event.task].filter(Boolean).join(' ');
    const tasks = event.tasks?.map(({ text, status }) => `${text} ${status}`).join(', ');
    const text = event.relayId ?? event.text ?? event.command ?? event.path ?? event.name ?? tasks ?? '';
    return `${event.inherited ? '^' : ''}${event.relayed ? '~' : ''}${label}: ${text}`;
  });
