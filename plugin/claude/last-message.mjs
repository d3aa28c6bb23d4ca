// A mod. Claude Code writes a rewind or a fork to disk only after the next prompt's hooks have run,
// so this gives ccx's hook the uuid of the conversation's last message ('' if it has none).

export function register(on) {
  on('classic.UserPromptSubmit', async ($, event, next) => {
    const [message] = await $.session.messages({ last: 1 });
    return next({ ...event, ccx_last_message: message?.uuid ?? '' });
  });

  on('session.load', async ($, event, next) => {
    const result = await next(event);
    // Only a rewind names both a session and the messages to retain.
    if (event.id && event.messages && result.id) {
      const [message] = await $.session.messages({ last: 1 });
      const payload = { hook_event_name: 'Rewind', session_id: result.id, ccx_last_message: message?.uuid ?? '' };
      await $.process.run([`${$.plugin.root}/ccx.sh`, 'hook', 'claude'], { stdin: JSON.stringify(payload) });
    }
    return result;
  });
}
