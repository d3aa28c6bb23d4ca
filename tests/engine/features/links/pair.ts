import { mkdirSync, renameSync } from 'node:fs';
import path from 'node:path';
import { loadCapability } from '../../../../src/engine/agents/registry.ts';
import { applyPlan } from '../../../../src/engine/core/operations/apply.ts';
import { readSession } from '../../../../src/engine/core/sessions/read.ts';
import { readBacklog, readLinkState } from '../../../../src/engine/features/links/link-state.ts';
import { planLinkSteps } from '../../../../src/engine/features/links/plan.ts';
import { findLink } from '../../../../src/engine/features/links/store.ts';
import { createUpdate } from '../../../../src/engine/features/links/update.ts';
import { makeHome } from '../../../support/home.ts';

/** A Claude and a Codex session with one turn each, linked. `handoff` counts that agent's turn as delivered. */
export async function createLinkedPair({
  home = makeHome(),
  handoff,
  claude: claudeOptions,
  codex: codexOptions,
} = {}) {
  const { ctx, project: cwd } = home;
  const sample = (agent, options) => loadCapability(agent, 'fixtures')({ dir: home[`${agent}Dir`], cwd, ...options });
  const claude = sample('claude', { title: 'Fix login', ...claudeOptions });
  const codex = sample('codex', codexOptions);
  claude.addRequest('Claude opening').addReply('Claude began').save();
  codex.addRequest('Codex opening').addReply('Codex began').save();
  const sides = { claude, codex };
  const describeSession = (agent) => ({ agent, id: sides[agent].id, path: sides[agent].path, cwd });
  const [source, target] = (handoff === 'codex' ? ['codex', 'claude'] : ['claude', 'codex']).map(describeSession);
  const steps = planLinkSteps(ctx, source, target, handoff && readSession(source));
  await applyPlan(ctx, { kind: 'link', summary: 'Link', steps });

  const link = (agent = 'claude') => findLink(ctx, { agent, id: sides[agent].id });
  /** The update text that the hook would return now, or ''. */
  const getUpdateText = (agent, options = {}) =>
    createUpdate(ctx, link(agent), describeSession(agent), { transcript: sides[agent].path, cwd, ...options })?.text ??
    '';
  /** A complete turn, with the hook's context recorded as the agent would. Returns that context. */
  const runTurn = (agent, text, options = {}) => {
    const context = getUpdateText(agent, options);
    sides[agent].addRequest(text);
    if (context) sides[agent].addHookContext(context);
    sides[agent].addReply('Done').save();
    return context;
  };
  const readState = () => {
    const { sessions, ...rest } = readLinkState(ctx, link());
    return { ...rest, toClaude: sessions[0].undeliveredTurns, toCodex: sessions[1].undeliveredTurns };
  };
  return { home, ctx, claude, codex, sides, sample, link, getUpdateText, runTurn, readState };
}

export function getLinkedSession(link, agent) {
  return link.sessions.find((session) => session.agent === agent);
}

/** Both directions of a link between Claude Code and Codex. */
export function readBacklogs(ctx, link, read = (...args) => readBacklog(ctx, ...args)) {
  return { toClaude: read(link, link.sessions[0]), toCodex: read(link, link.sessions[1]) };
}

/** Moves a Claude transcript to another project directory, as entering a worktree does. */
export function moveTranscript(claude, directoryName) {
  const target = path.join(claude.path, '..', '..', directoryName, path.basename(claude.path));
  mkdirSync(path.dirname(target), { recursive: true });
  renameSync(claude.path, target);
  claude.path = target;
}
