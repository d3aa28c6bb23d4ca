import { defineMessages } from '../../engine/platform/language.ts';
import type { Register } from '../main.ts';
import { openApp } from '../open-app.ts';

const t = defineMessages(
  { description: 'try the app on sample data; your agents are not touched' },
  { description: '在临时目录中用示例数据试用界面，不会触及你的智能体' },
);

export const register: Register = (program, ctx) => {
  program
    .command('demo')
    .description(t.description)
    .action(async () => {
      const { createDemo } = await import('../../engine/workflows/demo/demo.ts');
      await openApp(await createDemo(ctx), { demo: true });
    });
};
