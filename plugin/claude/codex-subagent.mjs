// A mod: it runs inside Claude Code, with no Node APIs, and implements the ccx:codex agent types with a ccx job.

const TYPE_PREFIX = 'ccx:';
const HAND_BACK = 'SubagentHandback';
const EDITING_MODES = new Set(['acceptEdits', 'auto', 'bypassPermissions']);

// Claude Code wraps a follow-up, which would hide its header.
const FOLLOW_UP = /^[^\n]* sent a message while you were working:\n(.*?)(?:\n+Address this before[^\n]*)?\s*$/s;

// Claude sees this only if the mod fails to intercept the turn.
const FALLBACK_PROMPT =
  'Reply only that the Codex subagent did not start, and that ccx delegate codex does the same job.';

const models = new Map();
const turns = new Map();
let permissionMode;

export function register(on) {
  on('session.start', async ($, event, next) => {
    const { stdout } = await $.process.run([`${$.plugin.root}/ccx.sh`, 'worker', 'subagent-types']);
    const { types = [], cause } = JSON.parse(stdout || '{}');
    if (cause) $.ui.log(cause);
    for (const { name, description, model } of types) {
      models.set(TYPE_PREFIX + name, model);
      await $.agent.register({ name, description, prompt: FALLBACK_PROMPT, tools: ['Read'], omitClaudeMd: true });
    }
    return next(event);
  });

  on('agent.spawn', (_, event, next) => {
    if (models.has(event.subagentType)) permissionMode = event.permissionMode;
    return next(event);
  });

  // Without the hand-back tool, the final text is the report. Auto mode may still offer the tool.
  on('tool.offer', { tool: HAND_BACK }, (_, event, next) =>
    models.has(event.subagentType) ? { isOffered: false } : next(event),
  );

  on('turn.start', (_, event, next) => {
    if (event.agentId) turns.set(event.turnId, { text: event.text });
    return next(event);
  });

  on('turn.complete', (_, event, next) => {
    turns.delete(event.turnId);
    return next(event);
  });

  on('turn.step', async function* ($, event, next) {
    const { agentId, turnId, index } = event;
    const agent = agentId && (await $.agent.list()).find(({ id }) => id === agentId);
    if (!agent || !models.has(agent.type)) return yield* next(event);

    // A later step means that Claude Code requires more than the final text. The task must not run again for that.
    const turn = turns.get(turnId) ?? { text: '' };
    const requiresHandBack = index === 1 && (await mentionsHandBack($, agentId));
    turn.answer ??= yield* delegateToCodex($, agent, turn.text.replace(FOLLOW_UP, '$1'));
    const { answer } = turn;
    const toolUses = requiresHandBack ? [{ name: HAND_BACK, input: { message: answer } }] : [];
    const stopReason = requiresHandBack ? 'tool_use' : 'end_turn';
    if (requiresHandBack) {
      yield { kind: 'tool', index: 0, id: `toolu_ccx_${crypto.randomUUID()}`, name: HAND_BACK };
      yield { kind: 'input', index: 0, json: JSON.stringify(toolUses[0].input) };
    } else yield { kind: 'text', index: 1, text: answer };
    yield { kind: 'stop', stopReason, usage: null };
    return { turnId, index, answer, toolUses, stopReason, usage: null };
  });
}

async function mentionsHandBack($, agentId) {
  return JSON.stringify(await $.session.messages({ agentId, as: 'api' })).includes(HAND_BACK);
}

async function* delegateToCodex($, agent, text) {
  const sessionId = await $.session.id();
  const turn = { agentId: agent.id, sessionId, text, model: models.get(agent.type), allowed: getAllowedSandbox() };
  let outcome = yield* runCodex($, agent, turn);
  if (outcome.ask) {
    const { sandbox, question, choices, refusal } = outcome.ask;
    const choice = permissionMode === 'plan' ? undefined : await $.ui.ask(question, choices).catch(() => undefined);
    if (choice !== choices[0]) return refusal;
    outcome = yield* runCodex($, agent, { ...turn, allowed: sandbox });
  }
  return outcome.answer ?? `${outcome.cause} ${outcome.hint ?? ''}`;
}

function getAllowedSandbox() {
  if (permissionMode === 'bypassPermissions') return 'full';
  return EDITING_MODES.has(permissionMode) ? 'write' : 'ro';
}

/** Shows the job's progress, forwards its notes, and returns its last line. Exiting the loop terminates the job. */
async function* runCodex($, agent, turn) {
  const argv = [`${$.plugin.root}/ccx.sh`, 'worker', 'subagent'];
  const request = { argv, cwd: await $.session.cwd(), env: await $.process.hookEnv(), input: JSON.stringify(turn) };
  const output = { stdout: '', stderr: '' };
  let outcome;
  for await (const { stream, text } of $.process.spawn(request)) {
    output[stream] += text;
    const lines = output.stdout.split('\n');
    output.stdout = lines.pop();
    for (const line of lines.map((json) => JSON.parse(json))) {
      if (line.progress) yield { kind: 'thinking', index: 0, text: `${line.progress}\n` };
      else if (line.note) await forwardNote($, agent, line.note);
      else outcome = line;
    }
  }
  return outcome ?? { cause: output.stderr.trim() || 'ccx exited without a result.', hint: 'See ccx jobs.' };
}

async function forwardNote($, agent, text) {
  $.ui.log(text);
  const message = { type: 'user', content: [{ type: 'text', text }] };
  await $.session.append({ message, agentId: agent.parentId }).catch(() => {});
}
