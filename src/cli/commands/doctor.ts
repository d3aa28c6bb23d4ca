import { defineMessages } from '../../engine/platform/language.ts';
import type { Check } from '../../engine/workflows/doctor/check.ts';
import { runDoctor } from '../../engine/workflows/doctor/doctor.ts';
import { t as doctor } from '../../engine/workflows/doctor/messages.ts';
import type { Register } from '../main.ts';
import { addJsonOption } from '../options.ts';
import { type JsonOption, printResult } from '../output.ts';
import { formatTable } from '../table.ts';

const t = defineMessages(
  { description: 'try each part of ccx, and name the fix for any that fails' },
  { description: '逐一试运行 ccx 的各个部分，并为出错的部分给出修复方法' },
);

const STATUS_SYMBOLS = { ok: '✓', warn: '!', fail: '✗' } as const;

export const register: Register = (program, ctx) => {
  addJsonOption(program.command('doctor').description(t.description)).action(async (options: JsonOption) => {
    const checks = await runDoctor(ctx);
    const countByStatus = (status: Check['status']): number => checks.filter((check) => check.status === status).length;
    const sections = [...Map.groupBy(checks, ({ group }) => group)].map((entry) => formatSection(...entry));
    const json = checks.map((check) => ({ ...check, fix: check.fix ?? null }));
    printResult(options, json, () =>
      [...sections, doctor.summary(countByStatus('fail'), countByStatus('warn'))].join('\n\n'),
    );
    if (countByStatus('fail') > 0) process.exitCode = 1;
  });
};

function formatSection(name: string, checks: readonly Check[]): string {
  const rows = checks.flatMap(({ status, part, detail, fix }) => [
    [`${STATUS_SYMBOLS[status]} ${doctor.parts[part]}`, detail],
    ...(fix ? [['', `→ ${fix}`]] : []),
  ]);
  return `${name}\n${formatTable(rows).replace(/^/gm, '  ')}`;
}
