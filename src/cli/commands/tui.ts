import { defineMessages } from '../../engine/platform/language.ts';
import type { Register } from '../main.ts';
import { openApp } from '../open-app.ts';

const t = defineMessages(
  { description: 'open the full-screen app; plain ccx does the same' },
  { description: '打开全屏界面；直接运行 ccx 效果相同' },
);

export const register: Register = (program, ctx) => {
  program
    .command('tui')
    .description(t.description)
    .action(() => openApp(ctx, { demo: false }));
};
