import { existsSync } from 'node:fs';
import path from 'node:path';

/**
 * Installs a `claude` that writes a process record for the session after `--resume`, and logs the lines that it reads.
 * Returns readers of its log.
 */
export function installFakeClaude(home) {
  home.installStub(
    'claude',
    `const fs = require('node:fs');
    const sessionId = process.argv[process.argv.indexOf('--resume') + 1];
    const log = (fields) => fs.appendFileSync(process.env.HOME + '/claude.jsonl', JSON.stringify({ sessionId, ...fields }) + '\\n');
    const directory = process.env.HOME + '/.claude/sessions';
    fs.mkdirSync(directory, { recursive: true });
    fs.writeFileSync(directory + '/' + process.pid + '.json', JSON.stringify({ pid: process.pid, sessionId, status: 'idle' }));
    log({ pid: process.pid });
    require('node:readline').createInterface(process.stdin).on('line', (line) => log({ line }));`,
  );
  const readLog = () =>
    existsSync(path.join(home.dir, 'claude.jsonl'))
      ? home
          .read('claude.jsonl')
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line))
      : [];
  return {
    listStarts: () => readLog().filter(({ pid }) => pid),
    /** The session that read `line`. */
    findReader: (line) => readLog().find((entry) => entry.line === line)?.sessionId,
  };
}
