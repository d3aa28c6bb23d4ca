import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { formatSessionRows } from '../../src/cli/session-rows.ts';

const ROWS = [
  [
    '0a1b2c3d',
    'claude',
    '2m',
    '结算服务的前端和后端仓库',
    'feature/重构登录流程和会话过期',
    '把登录页面的错误提示改成中文'.repeat(6),
    ' [linked]',
  ],
  ['9f8e7d6c', 'codex', '3h', 'shop', 'main', 'Make the 👩‍👩‍👧 family plan page load faster '.repeat(3).trim(), ''],
  ['11112222', 'codex', '4d', 'shop', '', 'Short', ' [archived]'],
];

test.each([20, 40, 79, 80, 81, 120])('no session row is wider than a terminal of %i columns', (columns) => {
  const lines = formatSessionRows(ROWS, columns);
  expect(lines.map((line) => line.slice(0, 8))).toEqual(ROWS.map(([id]) => id));
  for (const line of lines) expect(stringWidth(line)).toBeLessThanOrEqual(columns);
});

test('at 80 columns a row keeps its tags and the start of its title', () => {
  const [wide, , short] = formatSessionRows(ROWS, 80);
  expect(wide).toMatch(/ 把登录页面的错误.*… \[linked\]$/);
  expect(short).toMatch(/ Short \[archived\]$/);
});

test('without a terminal, titles are complete', () => {
  expect(formatSessionRows(ROWS, undefined)[1]).toContain(ROWS[1][5]);
});
