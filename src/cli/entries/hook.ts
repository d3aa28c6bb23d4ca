// Runs before every prompt of every session, so it loads the handler only when the session needs it.
import { getPackageRoot } from '../../engine/platform/install.ts';
import { runHook } from '../hook/run.ts';

const [word = '', ...rest] = process.argv.slice(3);
if ([word, ...rest].some((argument) => argument === '--help' || argument === '-h'))
  require(`${getPackageRoot()}/dist/all-commands.cjs`);
else void runHook(word);
