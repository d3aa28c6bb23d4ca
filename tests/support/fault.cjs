// Preloaded into ccx: at file write number FAULT_AT it is killed, or gets ENOSPC from then on.
const fs = require('node:fs');

const { FAULT, FAULT_AT } = process.env;
const WRITE_FUNCTIONS = ['writeSync', 'writeFileSync'];
let writeCount = 0;

for (const name of [...WRITE_FUNCTIONS, ...(FAULT === 'kill' ? ['renameSync', 'ftruncateSync', 'utimesSync'] : [])]) {
  const original = fs[name];
  fs[name] = (target, ...rest) => {
    const isOutput = target === 1 || target === 2;
    if (isOutput || ++writeCount < Number(FAULT_AT)) {
      const result = original(target, ...rest);
      // Also just after a rename, before the databases are updated.
      if (name === 'renameSync' && ++writeCount === Number(FAULT_AT)) process.kill(process.pid, 'SIGKILL');
      return result;
    }
    const [bytes, from, length, position] = rest;
    // The last write is partial.
    if (name === 'writeSync' && length > 100 && writeCount === Number(FAULT_AT))
      original(target, bytes, from, length >> 1, position);
    if (FAULT === 'kill') process.kill(process.pid, 'SIGKILL');
    throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
  };
}
