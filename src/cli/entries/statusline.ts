// Runs after every reply in Claude Code, so it starts without the argument parser.
import { writeSync } from 'node:fs';
import path from 'node:path';
import { createSystemContext } from '../../engine/platform/context.ts';
import { getPackageRoot } from '../../engine/platform/install.ts';
import { buildStatusLine } from '../../engine/workflows/statusline/status-line.ts';
import { readAgentInput } from '../agent-input.ts';

const [flag, wrap, ...rest] = process.argv.slice(3);

if (flag === undefined || (flag === '--wrap' && wrap !== undefined && rest.length === 0)) {
  buildStatusLine(createSystemContext(), readAgentInput(), wrap ? { wrap } : {})
    .then((text) => writeSync(1, `${text}\n`))
    // Claude Code closes the pipe of a line that a newer one has superseded.
    .catch(() => {});
} else {
  require(path.join(getPackageRoot(), 'dist', 'all-commands.cjs'));
}
