// Each plugin is installed as a standalone directory, so each has a copy of this file.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

/** Runs ccx and returns its JSON. `operands` come after `--`, so that none of them can be an option. */
export function runCcx(command, operands = [], { cwd = homedir(), signal } = {}) {
  // The launcher that `ccx setup` writes also works under the short PATH of a desktop app.
  const launcher = path.join(process.env.CCX_HOME ?? path.join(homedir(), '.ccx'), 'ccx-data', 'bin', 'ccx');
  const args = [...command, '--json', ...(operands.length > 0 ? ['--', ...operands] : [])];
  const options = { cwd, signal, timeout: 50_000, maxBuffer: 64 * 1024 * 1024 };
  return new Promise((resolve, reject) => {
    if (!existsSync(cwd)) throw new Error(`The directory ${cwd} does not exist.`);
    execFile(existsSync(launcher) ? launcher : 'ccx', args, options, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else if (error.code === 'ENOENT') reject(new Error('ccx was not found. Install it, then run: ccx setup'));
      else reject(new Error(stderr.trim().split('\n').at(-1) || error.message));
    }).stdin.end();
  }).then(JSON.parse);
}
