// Preloaded into the engine. FAULT is `<kind>:<n>`, and strikes at the engine's n-th journal write.
const fs = require('node:fs');

const [kind, at] = process.env.FAULT.split(':');
delete process.env.NODE_OPTIONS;

const append = fs.appendFileSync;
const die = () => process.kill(process.pid, 'SIGKILL');
let writes = 0;

function fillDisk() {
  const refuse = () => {
    throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
  };
  const { writeSync } = fs;
  Object.assign(fs, { appendFileSync: refuse, writeFileSync: refuse });
  fs.writeSync = (file, ...rest) => (fs.fstatSync(file).isFile() ? refuse() : writeSync(file, ...rest));
  require('node:module').syncBuiltinESMExports();
  refuse();
}

fs.appendFileSync = (file, line) => {
  const isJournal = typeof file === 'number' && String(line).startsWith('{"type":');
  if (!isJournal || ++writes !== Number(at)) return append(file, line);
  append(file, kind === 'after' ? line : line.slice(0, kind === 'before' ? 0 : line.length / 2));
  return kind === 'full' ? fillDisk() : die();
};
require('node:module').syncBuiltinESMExports();
