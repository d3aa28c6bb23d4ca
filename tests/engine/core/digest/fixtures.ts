// Builds conversations as events, with filler that is varied enough to compete with the expected facts.
import { buildDigest } from '../../../../src/engine/core/digest/digest.ts';

let nextId = 0;
const buildEvent = (body) => ({ id: `e${nextId++}`, ...body });

export const buildRequest = (text, via = 'typed') => buildEvent({ type: 'request', via, text });
export const buildReply = (text) => buildEvent({ type: 'reply', text });
export const buildCommand = (command, output = '', outcome = 'ok') =>
  buildEvent({
    type: 'command',
    command,
    by: 'agent',
    outcome,
    exitCode: outcome === 'failed' ? 2 : 0,
    output: () => output,
  });
export const buildEdit = (path, diff = '-a\n+b') =>
  buildEvent({ type: 'edit', path, change: 'update', outcome: 'ok', diff: () => diff });
export const other = buildEvent;

const WORDS = {
  en: {
    things:
      'panel button column header socket report driver parser bundle module route model view chart table form field menu dialog filter badge token frame sheet label index queue store'.split(
        ' ',
      ),
    deeds: 'rename move split tidy extend align trim wire export document inline sort'.split(' '),
    ask: (verb, a, b) => `Can you ${verb} the ${a} next to the ${b} and show me the result?`,
    tell: (verb, a, b) => `I went on to ${verb} the ${a}, and the ${b} still looks right. `,
  },
  zh: {
    things:
      '面板 按钮 表头 报表 驱动 解析器 模块 路由 模型 视图 图表 表单 字段 菜单 对话框 过滤器 标签 索引 队列 存储'.split(
        ' ',
      ),
    deeds: '重命名 移动 拆分 整理 扩展 对齐 精简 导出 排序 合并'.split(' '),
    ask: (verb, a, b) => `请${verb}一下${b}旁边的${a}，然后给我看看结果。`,
    tell: (verb, a, b) => `我接着${verb}了${a}，${b}看起来仍然正常。`,
  },
};

export function createFiller(language, seed) {
  const { things, deeds, ask, tell } = WORDS[language];
  let state = seed;
  const selectRandom = (list) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return list[(state >>> 8) % list.length];
  };
  const buildText = (sentences) =>
    Array.from({ length: sentences }, () => tell(selectRandom(deeds), selectRandom(things), selectRandom(things))).join(
      '',
    );
  const buildSourcePath = () => `/work/src/${selectRandom(WORDS.en.things)}/${selectRandom(WORDS.en.deeds)}.ts`;
  return {
    buildText,
    ask: () => ask(selectRandom(deeds), selectRandom(things), selectRandom(things)),
    steps: () => [
      buildCommand(`make ${buildSourcePath()}`, buildText(20)),
      buildEdit(buildSourcePath()),
      buildCommand(`cat ${buildSourcePath()}`, buildText(40)),
      buildEdit(buildSourcePath()),
    ],
  };
}

export const buildTestDigest = (events, budget = 48 * 1024, kind = 'handoff') =>
  buildDigest({ events, budget, kind, from: 'claude', cwd: '/work', pointer: 'ccx show 1' });

/** Routine turns without steps. */
export function buildTurns(turnCount) {
  const { ask, buildText } = createFiller('en', turnCount);
  return Array.from({ length: turnCount }, () => [buildRequest(ask()), buildReply(buildText(8))]).flat();
}
