import { beforeAll, expect, test } from 'vitest';
import { NO_COMMANDS } from '../../src/steps/agent/tools.ts';
import { needApt, needSandbox } from '../support/programs.ts';
import { byTask, createScriptedProject, NO_FINDINGS, result, SAMPLE, shell, testFile, write } from '../support/run.ts';
import { approveAll, pipeline, wrote } from '../workspace/runs/drive.ts';

beforeAll(() => {
  needSandbox();
  needApt('which sqlite3', 'sqlite3');
});

const TITLE = 'a saved note is listed on the page';
const TEST = `import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { createApi } from '../api/server.js';
import { openStore } from '../db/store.js';
import { addNote, renderNotes } from '../web/notes.js';

test('${TITLE}', async (t) => {
  const server = createApi(openStore(join(mkdtempSync(join(tmpdir(), 'notes-')), 'notes.db')));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const url = 'http://127.0.0.1:' + server.address().port;
  await addNote(url, "Don't <b>shout</b>");
  assert.equal(await renderNotes(url), '<li id="note-1">Don\\'t &lt;b>shout&lt;/b></li>');
});
`;
const STORE = `import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

export function openStore(file) {
  const query = (input) => JSON.parse(execFileSync('sqlite3', ['-json', file], { input, encoding: 'utf8' }) || '[]');
  query(readFileSync(new URL('001-notes.sql', import.meta.url), 'utf8'));
  return {
    add: (text) => query(\`insert into notes (text) values (cast(x'\${Buffer.from(text).toString('hex')}' as text))\`),
    list: () => query('select id, text from notes order by id'),
  };
}
`;
const SERVER = `import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const createApi = (store) =>
  createServer(async (request, response) => {
    if (request.method === 'POST') store.add((await json(request)).text);
    response.end(JSON.stringify(store.list()));
  });
`;
const PAGE = `export const addNote = (url, text) => fetch(url, { method: 'POST', body: JSON.stringify({ text }) });

export async function renderNotes(url) {
  const notes = await (await fetch(url)).json();
  return notes.map((note) => \`<li id="note-\${note.key}">\${note.text.replaceAll('<', '&lt;')}</li>\`).join('');
}
`;

test('an app with a database, a backend and a frontend is built in layers', async () => {
  const owners = {
    'db/001-notes.sql': 'database',
    'db/store.js': 'database',
    'api/server.js': 'backend',
    'web/notes.js': 'frontend',
  };
  const domains = ['db', 'backend', 'frontend'];
  const built = (...tools) => [{ tools }, result({ summary: 'Build my layer' })];
  const layers = {
    'teammate-database': () =>
      built(
        write('db/001-notes.sql', 'create table if not exists notes (id integer primary key, text text not null);\n'),
        write('db/store.js', STORE),
      ),
    'teammate-backend': () => built(write('api/server.js', SERVER), write('test/notes.test.js', ''), shell('echo ran')),
    'teammate-frontend': (call) =>
      call === 0
        ? built(write('web/notes.js', PAGE))
        : built(write('web/notes.js', PAGE.replace('note.key', 'note.id'))),
  };
  const mismatch = { layer: 'frontend', field: 'API-1', expected: 'note.id', found: 'note.key' };
  // No layer answers until all three are at work.
  const arrived = new Set();
  let release;
  const allArrived = new Promise((resolve) => (release = resolve));
  const tasks = {
    ...pipeline({ files: Object.keys(owners), criterion: 'A saved note is listed', impact: { domains } }),
    architecture: result({
      summary: 'Three layers.',
      selected: 'SQLite',
      domains,
      contract_change: false,
      test_first: true,
    }),
    contracts: result({
      summary: 'Notes, in three layers.',
      approach: 'By contract',
      files: Object.entries(owners).map(([path, layer]) => ({
        path,
        layer,
        kind: 'code',
        change: 'Write it',
        new: true,
      })),
      contracts: {
        api: ['GET / gives [{ id, text }]'],
        database: ['notes (id, text)'],
        test: ['createApi(openStore(file))'],
        pattern: ['ESM'],
      },
    }),
    red: [{ tools: [write('test/notes.test.js', TEST)] }, wrote('Test the notes', TITLE)],
    async layer({ role, call }) {
      if (arrived.add(role).size === 3) release();
      await allArrived;
      return layers[role](call);
    },
    verify: ({ brief }) =>
      result({ summary: 'Checked.', mismatches: brief.includes("The engine's checks pass") ? [] : [mismatch] }),
    'security-review': NO_FINDINGS,
  };
  const project = await createScriptedProject(tasks, SAMPLE, { sandbox: true });
  let run = await project.run('Keep notes');
  while (run.gates[0].id !== 'layered') run = await project.json('approve');
  run = await project.json('approve', '--option', 'layered');
  const contracts = `.kairos/${run.id}/03-contracts.md`;
  project.write({ [contracts]: project.read(contracts).replace('ESM', 'ESM, with no default exports') });
  run = await approveAll(project, run);

  expect(run.outcome.result).toBe('verified');
  expect(run.outcome.lines).toContain('1 of 1 criteria proven by tests');
  expect(project.git('show', `${run.branch}:test/notes.test.js`)).toBe(TEST.trim());
  const calls = project.model.requests.filter(({ task, turn }) => task === 'layer' && turn === 0);
  expect(calls.map(({ role }) => role).slice(3)).toEqual(['teammate-frontend']);
  // Every writer is offered the same tools, and a layer's commands are refused.
  const toBackend = project.model.requests.filter(({ role }) => role === 'teammate-backend');
  expect(toBackend.flatMap(({ toolResults }) => toolResults).join()).toContain(NO_COMMANDS);
  for (const { model, brief } of calls) {
    expect([model, brief]).toEqual([expect.stringContaining('haiku'), expect.stringContaining('no default exports')]);
  }
  expect(calls[3].brief).toContain('note-undefined');
  expect(project.artifact('03-verify-iter1.md', run.id)).toContain(
    '| M1 | frontend | API-1 | note.id | note.key | 1 |',
  );
  expect(project.artifact('03-layer-database.md', run.id)).toContain('db/store.js');
  expect((await project.kairos('verify', run.branch, '--rerun')).code).toBe(0);
});

test('a plan runs in waves, and its gate names another run that plans the same file', async () => {
  const names = ['double', 'square', 'both'];
  const sources = {
    double: 'export const double = (n) => n * 2;\n',
    square: 'export const square = (n) => n * n;\n',
    both: "import { double } from './double.js';\nimport { square } from './square.js';\n\nexport const both = (n) => double(square(n));\n",
  };
  const pathsOf = (name) => [`src/${name}.js`, `test/${name}.test.js`];
  const testOf = (name, value) =>
    write(
      `test/${name}.test.js`,
      testFile(name, `assert.equal(math.${name}(3), ${value})`).replace('src/math', `src/${name}`),
    );
  const plan = {
    tasks: names.map((id) => ({
      id,
      goal: `Add ${id}`,
      paths: pathsOf(id),
      ...(id === 'both' && { needs: names.slice(0, 2), criteria: ['AC-1'] }),
    })),
  };
  const script = byTask({
    ...pipeline({ files: names.flatMap(pathsOf), criterion: 'both(3) is 18', plan }),
    implement({ brief }) {
      const [, name] = /one task of the plan, (\w+)/.exec(brief);
      return [
        { tools: [write(`src/${name}.js`, sources[name]), testOf(name, name === 'double' ? 6 : 9)] },
        result({ summary: `Add ${name}` }),
      ];
    },
    red: [{ tools: [testOf('both', 18)] }, wrote('Test both', 'both')],
    green: [{ tools: [write('src/both.js', sources.both)] }, wrote('Add both', 'both')],
  });
  const project = await createScriptedProject(script);
  const other = await project.run('Change the same files');
  let run = await project.run('Add both');
  while (run.gates[0].id !== 'plan') run = await project.json('approve', '--run', run.id);
  expect(run.gates[0].attention.join()).toContain(`The open run ${other.id} also plans to change src/double.js`);

  run = await project.json('approve', '--run', run.id, '--unattended');
  expect(run.state, JSON.stringify(run.gates)).toBe('done');
  expect(run.outcome.lines.slice(-2)).toEqual(['✓ npm test: 4 passed', '1 of 1 criteria proven by tests']);
  expect(project.artifact('03-implementation.md', run.id)).toContain('total_waves: 2');
});
