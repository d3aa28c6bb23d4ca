// CloudCLI loads this from a blob URL, so it can import nothing. Untrusted text is inserted only as text nodes.
const AGENTS = { claude: 'Claude Code', codex: 'Codex' };
const REFRESH_MS = 60_000;
const MAX_VISIBLE_SESSIONS = 12;

const MESSAGES = {
  en: {
    usage: 'Usage',
    sessions: 'Sessions',
    loading: 'Loading…',
    unknown: 'unknown',
    reset: 'reset since it was read',
    stale: 'stale',
    resets: (time) => `resets ${time}`,
    noProject: 'Open a project to see its sessions.',
    noSessions: 'This project has no sessions yet.',
    current: 'this session',
    linked: 'linked',
    handOff: (agent) => `Hand off to ${agent}`,
    partner: (agent) => `Show partner in ${agent}`,
    created: (agent) => `It is now a ${agent} session too. Select it in the sidebar, or run: `,
    existing: (agent) => `Its ${agent} partner gets new turns with the next prompt. Select it in the sidebar, or run: `,
  },
  zh: {
    usage: '用量',
    sessions: '会话',
    loading: '加载中…',
    unknown: '未知',
    reset: '读取后已重置',
    stale: '数据较旧',
    resets: (time) => `${time} 重置`,
    noProject: '打开一个项目即可查看其会话。',
    noSessions: '此项目还没有会话。',
    current: '当前会话',
    linked: '已关联',
    handOff: (agent) => `移交给 ${agent}`,
    partner: (agent) => `查看 ${agent} 中的关联会话`,
    created: (agent) => `已创建 ${agent} 会话。请在侧栏中选择，或运行：`,
    existing: (agent) => `${agent} 中的关联会话会在下一条提示时收到新进展。请在侧栏中选择，或运行：`,
  },
};

const STYLE = `
.ccx { --line: #d8dbe0; --dim: #666d78; color: #1b1e24; box-sizing: border-box; height: 100%; overflow: auto; padding: 8px 20px 20px; font: 14px/1.5 system-ui, sans-serif }
.ccx[data-theme=dark] { --line: #363b44; --dim: #9aa1ad; color: #e8eaee; color-scheme: dark }
.ccx h2 { margin: 16px 0 8px; font-size: 15px; font-weight: 600 }
.ccx .cards { display: flex; flex-wrap: wrap; gap: 12px }
.ccx .card { flex: 1 1 280px; padding: 10px 14px; border: 1px solid var(--line); border-radius: 8px }
.ccx .usage-bar, .ccx .session { display: flex; align-items: center; gap: 10px }
.ccx .usage-bar > :first-child { min-width: 3em }
.ccx meter { flex: 0 0 35% }
.ccx .session { padding: 8px 0; border-top: 1px solid var(--line) }
.ccx .title { flex: 1; min-width: 0; overflow-wrap: anywhere }
.ccx small { color: var(--dim); font-size: 12px }
.ccx p { margin: 8px 0 }
.ccx [role=alert] { color: #e0483e }
.ccx button { padding: 4px 12px; border: 1px solid var(--line); border-radius: 6px; background: none; color: inherit; font: inherit; cursor: pointer }
.ccx button:disabled { opacity: 0.5 }`;

const t = MESSAGES[navigator.language.startsWith('zh') ? 'zh' : 'en'];
const cleanups = new WeakMap();

export function mount(container, api) {
  const usage = createElement('div', {}, t.loading);
  const outcome = createElement('div', { role: 'status' });
  const sessions = createElement('div', {}, t.loading);
  const sections = [createElement('h2', {}, t.usage), usage, createElement('h2', {}, t.sessions), outcome, sessions];
  const root = createElement('div', { className: 'ccx' }, createElement('style', {}, STYLE), ...sections);
  container.replaceChildren(root);

  const call = async (...request) => {
    const reply = await api.rpc(...request);
    if (reply.error) throw new Error(reply.error);
    return reply;
  };
  let context = api.context;
  const showUsage = () => renderAsync(usage, async () => renderUsage(await call('GET', '/usage')));
  const showSessions = () =>
    renderAsync(sessions, async () => {
      const { project, session } = context;
      if (!project) return [t.noProject];
      const listed = await call('POST', '/sessions', { project: project.path });
      return renderSessions(listed.sessions, session?.id, handOff);
    });
  const handOff = async ({ agent, id }) => {
    await renderAsync(outcome, async () => {
      const { target, created } = await call('POST', '/hand-off', { agent, id });
      const message = (created ? t.created : t.existing)(AGENTS[target.agent]);
      return [createElement('p', {}, message, createElement('code', {}, `ccx run --resume ${target.id}`))];
    });
    await showSessions();
  };
  const applyContext = (next) => {
    context = next;
    root.dataset.theme = context.theme;
    outcome.replaceChildren();
    showSessions();
  };

  applyContext(context);
  showUsage();
  const unsubscribe = api.onContextChange(applyContext);
  const timer = setInterval(showUsage, REFRESH_MS);
  cleanups.set(container, () => {
    unsubscribe();
    clearInterval(timer);
  });
}

export function unmount(container) {
  cleanups.get(container)?.();
  container.replaceChildren();
}

const latestViews = new WeakMap();

/** Shows a view or its failure, unless a newer one was requested for `parent`. */
async function renderAsync(parent, view) {
  latestViews.set(parent, view);
  const children = await view().catch((error) => [createElement('p', { role: 'alert' }, error.message)]);
  if (latestViews.get(parent) === view) parent.replaceChildren(...children);
}

function renderUsage({ usage, next }) {
  const cards = usage.map(({ agent, account, windows }) => {
    const heading = createElement(
      'div',
      {},
      createElement('b', {}, AGENTS[agent]),
      ' ',
      createElement('small', {}, account ?? ''),
    );
    return createElement(
      'div',
      { className: 'card' },
      heading,
      ...(windows.length > 0 ? windows.map(renderUsageBar) : [t.unknown]),
    );
  });
  return [
    createElement('div', { className: 'cards' }, ...cards),
    next.action === 'stay' ? '' : createElement('p', {}, next.reason),
  ];
}

function renderUsageBar({ name, usedPercent, resetsAt, state }) {
  const renderRow = (...parts) =>
    createElement('div', { className: 'usage-bar' }, createElement('span', {}, name), ...parts);
  if (state === 'reset') return renderRow(createElement('small', {}, t.reset));
  const clock = { weekday: 'short', hour: '2-digit', minute: '2-digit' };
  const details = [resetsAt && t.resets(new Date(resetsAt).toLocaleString([], clock)), state === 'stale' && t.stale];
  return renderRow(
    createElement('meter', { max: 100, low: 75, high: 95, optimum: 0, value: usedPercent, ariaLabel: name }),
    `${Math.floor(usedPercent)}%`,
    createElement('small', {}, details.filter(Boolean).join(' · ')),
  );
}

// CloudCLI's id for a session that began there need not be the agent's, so the whole project is listed.
function renderSessions(sessions, currentId, handOff) {
  const currentFirst = sessions.toSorted((a, b) => Number(b.id === currentId) - Number(a.id === currentId));
  const rows = currentFirst.slice(0, MAX_VISIBLE_SESSIONS).map((session) => {
    const other = AGENTS[session.agent === 'claude' ? 'codex' : 'claude'];
    const button = createElement('button', { type: 'button' }, session.linkedTo ? t.partner(other) : t.handOff(other));
    button.onclick = () => {
      button.disabled = true;
      handOff(session);
    };
    const details = [AGENTS[session.agent], session.id === currentId && t.current, session.linkedTo && t.linked];
    const title = createElement('span', { className: 'title' }, session.title);
    return createElement(
      'div',
      { className: 'session' },
      title,
      createElement('small', {}, details.filter(Boolean).join(' · ')),
      button,
    );
  });
  return rows.length > 0 ? rows : [t.noSessions];
}

function createElement(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}
