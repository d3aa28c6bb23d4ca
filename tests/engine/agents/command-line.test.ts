import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitArguments } from '../../../src/engine/agents/command-line.ts';
import { loadCapability } from '../../../src/engine/agents/registry.ts';

test.each([
  ['claude', 'task --model opus --verbose', '--resume ID --model opus --verbose'],
  ['claude', '--dangerously-skip-permissions task', '--resume ID --dangerously-skip-permissions'],
  ['claude', '-c --add-dir a b --max-turns 3', '--resume ID --add-dir a b --max-turns 3'],
  ['claude', '--resume=old --fork-session -w tree --session-id x', '--resume ID'],
  ['claude', '-p --output-format json -- task', '--resume ID -p --output-format json'],
  ['codex', '-m big task --search -C there', 'resume ID -m big --search'],
  ['codex', 'resume --last -c a=b', 'resume ID -c a=b'],
  ['codex', 'exec -s read-only --json task', 'exec -s read-only --json resume ID'],
])('%s %s resumes as %s', (agent, commandLine, expected) => {
  const { parse, resume } = loadCapability(agent, 'commandLine');
  expect(resume(parse(commandLine.split(' ')), { id: 'ID' }).join(' ')).toBe(expected);
});

test('resume overrides the model, and separates a prompt that starts with a dash from the options', () => {
  const { parse, resume } = loadCapability('claude', 'commandLine');
  const invocation = parse(['--model=opus', '--append-system-prompt', '- be brief', '--tools', 'Bash']);
  expect(resume(invocation, { id: 'ID', model: 'sonnet', prompt: '-x' })).toEqual([
    '--resume',
    'ID',
    '--append-system-prompt',
    '- be brief',
    '--tools',
    'Bash',
    '--model',
    'sonnet',
    '--',
    '-x',
  ]);
});

test.each([
  ['claude', 'mcp list', 'manage'],
  ['claude', '-p doctor', 'headless'],
  ['claude', '--agent mcp', 'interactive'],
  ['codex', '-p work login', 'manage'],
  ['codex', '-p work', 'interactive'],
  ['codex', '-c a=b e task', 'headless'],
])('%s %s is %s', (agent, commandLine, kind) => {
  expect(loadCapability(agent, 'commandLine').parse(commandLine.split(' ')).kind).toBe(kind);
});

test('splitArguments preserves every word in order', async () => {
  const word = fc.oneof(fc.constantFrom('-p', '--list', '--value', '--value=1', '-mx', '-'), fc.string());
  const words = fc.array(word.filter((value) => value !== '--'));
  const split = (args) =>
    splitArguments(args, { switches: ['-p'], lists: ['--list'] }).flatMap((argument) => argument.words);
  await fc.assert(
    fc.property(words, (args) => void expect(split(args)).toEqual(args)),
    { seed: 1 },
  );
});
