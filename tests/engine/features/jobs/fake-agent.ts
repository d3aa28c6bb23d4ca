import { existsSync } from 'node:fs';
import path from 'node:path';
import { makeHome } from '../../../support/home.ts';
import { createJobClient } from './support.ts';

// Emulates `codex exec --json`. It waits for the end of stdin, as Codex does, then runs the home's script.js.
const CODEX = `
const fs = require('node:fs');
const { spawn, execSync } = require('node:child_process');
const args = process.argv.slice(2);
const prompt = fs.readFileSync(0, 'utf8');
const emit = (event) => fs.writeSync(1, JSON.stringify(event) + '\\n');
const say = (text) => emit({ type: 'item.completed', item: { id: text, type: 'agent_message', text } });
const done = (text = 'Done.') => { say(text); emit({ type: 'turn.completed', usage: { input_tokens: 7, output_tokens: 3 } }); };
const hang = () => setInterval(() => {}, 1000);
const sh = (command) => execSync(command);
const script = fs.readFileSync(process.env.HOME + '/script.js', 'utf8');
fs.appendFileSync(process.env.HOME + '/calls', JSON.stringify({ args, prompt, cwd: process.cwd(), env: process.env, pid: process.pid }) + '\\n');
emit({ type: 'thread.started', thread_id: args.includes('resume') ? args.at(-2) : require('node:crypto').randomUUID() });
eval(script);`;

/** A home whose `codex` runs `script`, JavaScript that can use say, done, emit, hang, sh, spawn and fs. */
export function createHomeWithCodex(script = 'done()', env = {}) {
  const home = makeHome(env);
  home.installStub('codex', CODEX);
  const setScript = (next) => home.write('script.js', next);
  setScript(script);
  const calls = () =>
    existsSync(path.join(home.dir, 'calls')) ? JSON.parse(`[${home.read('calls').trim().split('\n')}]`) : [];
  const { json, delegate } = createJobClient(home);
  return {
    ...home,
    setScript,
    calls,
    json,
    codex: (...args) => delegate('codex', ...args),
    file: (name) => path.join(home.project, name),
  };
}

export const buildReplyScript = (value) => `done(${JSON.stringify(JSON.stringify(value))})`;
