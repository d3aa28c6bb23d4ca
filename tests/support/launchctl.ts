// A launchctl that enforces launchd's rules for a user agent, and its error 5 for a bootstrap that follows a bootout.
const SOURCE = String.raw`
const fs = require('node:fs');
const [verb, target, file] = process.argv.slice(2);
const stateFile = process.env.HOME + '/launchd.json';
const state = JSON.parse(fs.readFileSync(stateFile, 'utf8'));
process.on('exit', () => fs.writeFileSync(stateFile, JSON.stringify(state)));
const fail = (code, message) => { console.error(verb + ' failed: ' + code + ': ' + message); process.exit(code); };
const [type, uid, label] = target.split('/');
if (type !== 'gui' || Number(uid) !== process.getuid()) fail(125, 'Domain does not support specified action');
if (verb === 'bootout') {
  if (!state.loaded.includes(label)) fail(3, 'No such process');
  state.loaded = state.loaded.filter((name) => name !== label);
  state.isUnloading = true;
} else if (verb === 'bootstrap' && !label) {
  const text = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  const [, name] = /<key>Label<\/key><string>(.+?)</.exec(text) ?? [];
  const isValid = name && /<key>ProgramArguments<\/key><array><string>\//.test(text) && !/&(?!\w+;|#)/.test(text);
  const wasUnloading = state.isUnloading;
  state.isUnloading = false;
  if (!isValid || fs.statSync(file).mode & 0o022 || wasUnloading || state.loaded.includes(name)) fail(5, 'Input/output error');
  state.loaded.push(name);
} else fail(64, 'Unrecognized subcommand');`;

/** Returns a function that lists the labels of the loaded jobs. */
export function installLaunchctl(home) {
  home.write('launchd.json', '{"loaded":[]}');
  home.installStub('launchctl', SOURCE);
  return () => JSON.parse(home.read('launchd.json')).loaded;
}
