// These scripts run inside the project's own Node, from the folder of one run.

/** Loaded into each Node process until one turns out to be a runner. What the tests start is then left alone. */
export const PRELOAD = String.raw`
const { join } = require('path');
const program = (process.argv[1] || '').replace(/\.[cm]?js$/, '');
const has = (flag) => process.argv.some((argument) => argument.startsWith(flag));
const report = join(__dirname, require('crypto').randomUUID() + '.jest.json');
// Jest and Mocha read their flags while their main module loads, and may then run tests that parse process.argv.
function append(...flags) {
  const at = process.argv.includes('--') ? process.argv.indexOf('--') : process.argv.length;
  process.argv.splice(at, 0, ...flags);
  const { prototype } = require('module');
  const compile = prototype._compile;
  prototype._compile = function (...given) {
    if (this.id !== '.') return compile.apply(this, given);
    const result = compile.apply(this, given);
    process.argv = process.argv.filter((argument, index) => argument !== flags[index - at]);
    return result;
  };
}
const onlyReads = /\/(eslint|prettier|xo|standard|biome|oxlint|oxfmt|tsd|knip|publint|attw)$/.test(program) || (/\/(vue-tsc|tsc|tsgo)$/.test(program) && has('--noEmit'));
if (process.env.KAIROS_TESTS_ONLY && onlyReads) process.exit(0);
let isRunner = true;
if (/\/(jest|(react-scripts|craco)\/(dist\/)?scripts\/test)$/.test(program)) {
  if (!has('--outputFile')) append('--json', '--outputFile=' + report);
} else if (/\/vitest(\/dist\/cli(-wrapper)?)?$/.test(program)) {
  if (!process.argv.some((argument) => /^--outputFile(=|$|\.json)/.test(argument))) {
    append(...(has('--reporter') ? [] : ['--reporter=default']), '--reporter=json', '--outputFile.json=' + report);
  }
} else if (/\/_?mocha$/.test(program)) {
  append('--reporter', join(__dirname, 'mocha.cjs'));
} else if (/\/jasmine$/.test(program)) {
  append('--reporter=' + join(__dirname, 'jasmine.cjs'));
} else if (/\/ava(\/(entrypoints\/)?cli)?$/.test(program)) {
  if (!has('--tap')) append('--tap');
} else {
  isRunner = Boolean(process.env.NODE_TEST_CONTEXT);
  // Yarn puts a "node" of its own first on PATH, which starts whatever this names. Our shim must then start the
  // real Node, and not Yarn's again.
  if (/\/yarn(-[\d.]+)?$/.test(program)) {
    process.env.KAIROS_NODE = process.execPath;
    process.execPath = join(__dirname, 'bin', 'node');
  }
}
if (isRunner) {
  process.env.KAIROS_IN_RUNNER = '1';
  const others = (process.env.NODE_OPTIONS || '').replace(/ ?--[\w-]+="[^"]*"/g, (flag) => (flag.includes(__dirname) ? '' : flag));
  if (others.trim()) process.env.NODE_OPTIONS = others;
  else delete process.env.NODE_OPTIONS;
}
`;

const RECORD = String.raw`
const report = require('path').join(__dirname, require('crypto').randomUUID() + '.node.jsonl');
// An error that crossed from another process may be any object, even one without a prototype.
const describe = (error) => (error.message === undefined ? require('util').format(error) : (error.name || 'Error') + ': ' + error.message);
const record = (result) => require('fs').appendFileSync(report, JSON.stringify(result) + '\n');
`;

export const MOCHA_REPORTER = String.raw`${RECORD}
module.exports = function (runner) {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  const on = (status) => (test, error) => {
    counts[status]++;
    const file = test.file || (test.parent && test.parent.file) || '';
    record({ file, titles: test.titlePath(), status, message: error && describe(error) });
    if (error) console.log('FAIL ' + test.fullTitle() + '\n' + (error.stack || error) + '\n');
  };
  runner.on('pass', on('passed')).on('fail', on('failed')).on('pending', on('skipped'));
  runner.on('end', () => console.log(counts.passed + ' passing, ' + counts.failed + ' failing, ' + counts.skipped + ' pending'));
};
`;

export const JASMINE_REPORTER = String.raw`${RECORD}
module.exports = class {
  reporterCapabilities = { parallel: true };
  suites = new Map();
  open = [];
  counts = { passed: 0, failed: 0, skipped: 0 };
  titlesOf({ parentSuiteId = this.open.at(-1), description }) {
    return [...(this.suites.get(parentSuiteId) || []), description];
  }
  report(result, titles) {
    const status = result.failedExpectations.length > 0 ? 'failed' : result.status === 'passed' ? 'passed' : 'skipped';
    const [error] = result.failedExpectations;
    this.counts[status]++;
    record({ file: (result.filename || '').replace(/^file:\/\//, ''), titles, status, message: error && error.message });
    if (error) console.log('FAIL ' + titles.join(' ') + '\n' + error.message + '\n' + (error.stack || '') + '\n');
  }
  suiteStarted(suite) {
    this.suites.set(suite.id, this.titlesOf(suite));
    this.open.push(suite.id);
  }
  suiteDone(suite) {
    this.open.pop();
    if (suite.failedExpectations.length > 0) this.report(suite, this.suites.get(suite.id));
  }
  specDone(spec) {
    this.report(spec, this.titlesOf(spec));
  }
  jasmineDone({ failedExpectations = [], incompleteReason = '' }) {
    for (const error of failedExpectations) console.log('FAIL ' + error.message);
    const { passed, failed, skipped } = this.counts;
    console.log(passed + ' passing, ' + failed + ' failing, ' + skipped + ' pending\n' + incompleteReason);
  }
};
`;

/** Events come in the order of the files, each test's start before those of its children. */
export const NODE_TEST_REPORTER = String.raw`${RECORD}
module.exports = async function* (events) {
  const open = [];
  const errors = new Map();
  for await (const { type, data } of events) {
    if (type === 'test:stderr') errors.set(data.file, ((errors.get(data.file) || '') + data.message).slice(-4000));
    if (type === 'test:start') open.splice(data.nesting, Infinity, data);
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const error = data.details && data.details.error;
    if (data.details && data.details.type === 'suite' && !(error && error.failureType !== 'subtestsFailed')) continue;
    const file = ((open[0] || data).file || '').replace(/^file:\/\//, '');
    const wholeFile = data.nesting === 0 && file === require('path').resolve(data.name);
    const status = data.skip !== undefined || data.todo !== undefined ? 'skipped' : error ? 'failed' : 'passed';
    const stderr = wholeFile && (errors.get(file) || errors.get(data.name) || '');
    const message = error && (stderr ? stderr.slice(Math.max(0, stderr.search(/^\w*Error\b/m))) : describe(error.cause || error));
    const titles = wholeFile ? [] : [...open.slice(0, data.nesting).map((parent) => parent.name), data.name];
    record({ file, titles, status, message, unloadable: wholeFile && status === 'failed' });
  }
};
`;
