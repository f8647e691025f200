// Preloaded into the engine. FAULT is `<kind>:<n>`, and strikes at the engine's n-th journal write. With a JSON list in
// place of the number, it strikes at the first line that the list names, and says which on stderr.
const fs = require('node:fs');

const [, kind, where] = /^(\w+):(.*)/s.exec(process.env.FAULT);
const at = JSON.parse(where);
delete process.env.NODE_OPTIONS;

const append = fs.appendFileSync;
const die = () => process.kill(process.pid, 'SIGKILL');
const nameOf = require('./line-names.cjs').lineNamer();
let writes = 0;

function isTarget(line) {
  if (!Array.isArray(at)) return ++writes === at;
  const name = nameOf(JSON.parse(line));
  if (at.includes(name)) fs.writeSync(2, `\nStruck: ${name}\n`);
  return at.includes(name);
}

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
  if (!isJournal || !isTarget(line)) return append(file, line);
  append(file, kind === 'after' ? line : line.slice(0, kind === 'before' ? 0 : line.length / 2));
  return kind === 'full' ? fillDisk() : die();
};
require('node:module').syncBuiltinESMExports();
