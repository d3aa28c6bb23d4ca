import { expect, test } from 'vitest';
import { getConfigWarnings } from '../../../../src/engine/workflows/doctor/config.ts';
import { makeHome } from '../../../support/home.ts';

function lintConfig(text) {
  const home = makeHome();
  home.write('.ccx/config.toml', text);
  return getConfigWarnings(home.ctx).map((line) => /: (.*) has no effect. Did you mean (.*)\?/.exec(line).slice(1));
}

test.each([
  ['poll_minutes = 9', 'poll_minutes', 'usage.poll_minutes'],
  ['timeout = 60', 'timeout', 'delegate.timeout'],
  ['port = 1\nkeepDays = 2', 'keepDays', 'delegate.keep_days'],
  ['[statusline]\ntool_files = false', 'statusline.tool_files', 'usage.tool_files'],
  ['[statusline]\ncolour = false', 'statusline.colour', 'statusline.color'],
  ['[status-line]\ncolor = false', '[status-line]', '[statusline]'],
  ['[Usage]', '[Usage]', '[usage]'],
  ['[usgae]\nwait_minutes = 1\nother = 2', '[usgae]', '[usage]'],
  ['[delegation]\ntimeout = 5', '[delegation]', '[delegate]'],
  ['[jobs]\ncodex_model = "m"', '[jobs]', '[delegate]'],
  ['[ccx.cloud]\nfollow = false', '[ccx.cloud]', '[cloud]'],
  ['[usage.statusline]\nbar_width = 1', '[usage.statusline]', '[statusline]'],
])('suggests the intended name for %j', (text, name, suggestion) => {
  expect(lintConfig(text)).toEqual([[name, suggestion]]);
});

test("reports ccx's misplaced key and none of the other tools' entries", () => {
  const foreign =
    'theme = "dark"\ntimeout = 3\n[server]\ntimeout = 3\n[stage]\nname = "x"\n[logs]\nkeep_days = 1\npath = "/x"';
  expect(lintConfig(`bar_width = 1\n${foreign}\n[usage]\nask_agents = false`)).toEqual([
    ['bar_width', 'statusline.bar_width'],
  ]);
});

test('a command prints the warning on stderr and succeeds, and doctor lists it', async () => {
  const home = makeHome();
  home.write('.ccx/config.toml', '[clod]\nfollow = false\n');
  expect(await home.ccx(['list', '--json'])).toMatchObject({
    exitCode: 0,
    stdout: '[]',
    stderr: expect.stringContaining('[cloud]'),
  });
  expect((await home.ccx(['doctor'])).stdout).toMatch(/! config.*\[clod\].*\[cloud\]/);
});
