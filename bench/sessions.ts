import type { SampleSession } from '../src/engine/agents/sample.ts';
import type { TextGenerator } from './text-generator.ts';

const KEY = `ghp_${'x7Q'.repeat(12)}`;

/** What a handoff of a task session must contain. `branch` and `untrackedFile` are in its project. */
export const TASK_FIXTURE = {
  branch: 'feat/heliotrope',
  untrackedFile: 'unsaved_thoughts.md',
  rareWord: 'E_TIDE_SKEW',
  facts: [
    'harbour tide tables',
    'vendor/almanac',
    'metres above chart datum',
    'Raspberry Pi Zero',
    'Atlantic/Azores',
    'ninety seconds',
    'buoy 7312',
    'Spline fitting',
    'leapSecondShim',
    'harmonic_constants.ts',
    'gauge_poller.ts',
    'surge_alarm.ts',
    'check:moorings',
    'E_TIDE_SKEW',
    'Recalibrate the north gauge',
    'pilots handbook',
    'spring tides above four metres',
    'backfill-soundings',
    'feat/heliotrope',
    'unsaved_thoughts.md',
  ],
  forbidden: ['Fortran', KEY],
};

export function fillSession(session: SampleSession, text: TextGenerator, bytes: number): void {
  do {
    session.addRequest(text.generateSentences(text.getRandomInt(1, 3)));
    for (let steps = text.getRandomInt(2, 14); steps > 0 && session.bytes < bytes; steps -= 1)
      appendToolCall(session, text);
    session.addReply(text.generateSentences(text.getRandomInt(2, 12))).save();
  } while (session.bytes < bytes);
}

export function writeTaskSession(session: SampleSession, text: TextGenerator, bytes: number): void {
  const turns = Math.max(40, Math.round(bytes / 200_000));
  const getTurnIndex = (share: number): number => Math.round(turns * share);
  const requests = new Map([
    [
      1,
      `Publish the harbour tide tables. Leave vendor/almanac as it is. ${text.generateSentences(15)} Give heights in metres above chart datum.`,
    ],
    [4, 'Bear in mind that it has to run on a Raspberry Pi Zero.'],
    [getTurnIndex(0.3), 'That is wrong, the office keeps Atlantic/Azores time.'],
    [turns - 2, `The key is ${KEY}`],
    [turns, 'Warn about spring tides above four metres.'],
  ]);
  const actions = new Map<number, () => unknown>([
    [getTurnIndex(0.15), () => session.addEdit('src/tides/harmonic_constants.ts', 'a', 'b')],
    [
      getTurnIndex(0.5),
      () => session.addCompaction(`Tide tables. Only buoy 7312 reports late. ${text.generateSentences(30)}`),
    ],
    [getTurnIndex(0.6), () => session.addEdit('src/tides/gauge_poller.ts', 'a', 'b')],
    [getTurnIndex(0.65), () => session.addMidTurnRequest('hold on, poll every ninety seconds')],
    [getTurnIndex(0.75), () => session.addSubagent('Find the offset', 'The offset is added by leapSecondShim.')],
    [
      turns - 5,
      () => session.addCommand('npm run check:moorings', `${text.generateCode(1500)}\nE_TIDE_SKEW at row 8`, 1),
    ],
    [
      turns - 4,
      () =>
        session.addTasks([
          { text: 'Recalibrate the north gauge', status: 'in_progress' },
          { text: 'Update the pilots handbook', status: 'pending' },
        ]),
    ],
  ]);
  for (let turn = 1; turn <= turns; turn += 1) {
    if (turn === turns - 3) session.addRequest('Rewrite it in Fortran.').addReply('Now in Fortran.').rewindTurns(1);
    session.addRequest(requests.get(turn) ?? text.generateSentences(text.getRandomInt(1, 3)));
    do appendToolCall(session, text);
    while (session.bytes < (bytes * turn) / turns);
    actions.get(turn)?.();
    const rejectedApproach =
      turn === getTurnIndex(0.7) ? ' Spline fitting overshoots near slack water, so I dropped it. ' : ' ';
    if (turn < turns)
      session
        .addReply(
          text.generateSentences(text.getRandomInt(1, 6)) +
            rejectedApproach +
            text.generateSentences(text.getRandomInt(1, 6)),
        )
        .save();
  }
  session.addEdit('src/tides/surge_alarm.ts', 'a', 'b').addCommand('node backfill-soundings.mjs').save();
}

function appendToolCall(session: SampleSession, text: TextGenerator): void {
  if (text.random() < 0.2) session.addEdit(text.generatePath(), text.generateCode(200), text.generateCode(400));
  else
    session.addCommand(
      `rg ${text.generateWord()} ${text.generatePath()}`,
      text.generateCode(Math.round(300 * 40 ** text.random())),
    );
}
