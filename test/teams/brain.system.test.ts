import { once } from 'node:events';
import { createServer } from 'node:http';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { needApt, needSandbox } from '../support/programs.ts';
import { createProject } from '../support/project.ts';
import { createScriptedProject, result, shell, until, write } from '../support/run.ts';
import { github } from '../trackers/fakes/github.ts';
import { asColleague, projectOn } from '../trackers/runs.ts';
import { built, filesJob, HOLDS, partOf, writesItsFile } from './job.ts';

beforeAll(() => {
  needSandbox();
  needApt('which python3', 'python3');
});

const callsFor = ({ model }, id) =>
  model.requests
    .filter((request) => request.turn === 0 && partOf(request) === id)
    .map(({ role, model: name }) => `${role} ${/opus|sonnet/.exec(name)?.[0]}`);

const PYTHON_SERVICE = {
  'start.sh': 'exec python3 service.py\n',
  'service.py': `import json
from http.server import BaseHTTPRequestHandler, HTTPServer

ROUTES = {"halve": lambda text: int(text) // 2, "slug": lambda text: text.lower().replace("_", "-")}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        _, route, text = self.path.split("/")
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(ROUTES[route](text)).encode())


server = HTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
`,
  'tests/api.mjs': `import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';

const service = spawn('sh', ['start.sh']);
try {
  const port = parseInt((await once(service.stdout, 'data'))[0]);
  const get = async (path) => (await fetch(\`http://127.0.0.1:\${port}/\${path}\`)).json();
  assert.equal(await get('halve/9'), 4);
  assert.equal(await get('halve/-9'), -5);
  assert.equal(await get('slug/Two_More_Words'), 'two-more-words');
} finally {
  service.kill();
}
`,
};

const SERVER = `import { createServer } from 'node:http';
import { halve } from './halve.mjs';
import { slug } from './slug.mjs';

const server = createServer(({ url }, response) => {
  const [, route, text] = url.split('/');
  response.end(JSON.stringify({ halve, slug }[route](text)));
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
`;

test('a service is ported from Python to JavaScript, from the real output of its done check', async () => {
  const gives = (name, text, value) =>
    `node -e "import('./${name}.mjs').then((m) => assert.equal(m.${name}('${text}'), ${value}))"`;
  const halve = { id: 'halve', goal: 'Port halve', paths: ['halve.mjs'], check: gives('halve', 9, 4) };
  const halving = (round) => write('halve.mjs', `export const halve = (text) => Math.${round}(Number(text) / 2);\n`);
  const work = {
    halve: (role) => built(role === 'brain' ? shell('sed -i s/trunc/floor/ halve.mjs') : halving('trunc')),
    slug: () => built(write('slug.mjs', "export const slug = (text) => text.toLowerCase().replaceAll('_', '-');\n")),
    server: () =>
      built(
        write('server.mjs', SERVER),
        shell('rm service.py; echo exec node server.mjs > start.sh; : > tests/api.mjs'),
      ),
  };
  const tasks = {
    'brain-plan': result({
      summary: 'Two functions, then the server.',
      contract: 'Each route is a module that exports a function of the text.',
      parts: [
        halve,
        { id: 'slug', goal: 'Port slug', paths: ['slug.mjs'], check: gives('slug', 'A_B', "'a-b'") },
        {
          id: 'server',
          goal: 'Port the server',
          paths: ['server.mjs', 'start.sh', 'service.py', 'tests/'],
          needs: ['halve', 'slug'],
          check: 'node --check server.mjs',
        },
      ],
    }),
    'brain-replan': result({ summary: 'Python floors.', parts: [{ ...halve, check: gives('halve', -9, -5) }] }),
    part: (request) => work[partOf(request)](request.role),
    'check-job': [{ tools: [shell('node tests/api.mjs && echo tried; echo spoiled > slug.mjs')] }, HOLDS],
  };
  const project = await createScriptedProject(tasks, PYTHON_SERVICE, { sandbox: true });
  const asked = await project.json(
    'brain',
    'Port the service to JavaScript. DONE: node tests/api.mjs && ! test -e service.py exits 0',
  );
  expect(asked.gates[0].attention).toEqual(['May change these files of the done check itself: service.py']);
  const run = await project.json('approve');

  expect(run, run.stderr).toMatchObject({ code: 0, state: 'done', outcome: { result: 'verified' } });
  expect(project.briefs('brain-replan')[0]).toContain('-4 !== -5');
  expect(callsFor(project, 'halve')).toEqual(['brain-builder sonnet', 'brain opus']);
  expect(project.git('diff', '--name-status', 'main', run.branch).split('\n')).toEqual([
    'A\thalve.mjs',
    'A\tserver.mjs',
    'D\tservice.py',
    'A\tslug.mjs',
    'M\tstart.sh',
  ]);
  expect(run.outcome.lines).toContain('brain-builder wrote outside its paths, which was undone: tests/api.mjs');
  expect(project.git('show', `${run.branch}:slug.mjs`)).toContain('toLowerCase');
  expect(project.model.requests.at(-1)).toMatchObject({
    toolResults: [expect.stringContaining('tried')],
    tools: expect.not.arrayContaining(['Edit', 'Write']),
  });
  expect(project.artifact('CONTRACT.md', run.id)).toContain('Each route is a module');
  expect((await project.kairos('verify', run.branch)).code).toBe(0);
});

function filesProject(ids, part, options = {}) {
  const { tasks, files } = filesJob(ids);
  return createScriptedProject({ ...tasks, part, ...options.tasks }, files, options);
}
const filesOn = (project, branch) => project.git('ls-tree', '--name-only', branch).split('\n').slice(1);

test('a builder that never makes progress is escalated, and then the run waits with the finished part kept', async () => {
  const idle = result({ summary: 'All done, and the check passes' });
  const replan = result({ summary: 'Again.', parts: [{ id: 'b', goal: 'Write b', paths: ['b'], check: 'test -f b' }] });
  const project = await filesProject(
    ['a', 'b'],
    (request) => (partOf(request) === 'a' ? writesItsFile(request) : idle),
    {
      tasks: { 'brain-replan': replan },
    },
  );
  const run = await project.json('brain', 'Write the files', '--done', 'cat a b', '--unattended');
  expect(run).toMatchObject({
    code: 3,
    gates: [{ id: 'rounds', attention: expect.arrayContaining(['The last 2 rounds brought no change.']) }],
  });
  expect(callsFor(project, 'b')).toEqual([
    'brain-builder sonnet',
    'brain-builder sonnet',
    'brain-builder opus',
    'brain opus',
    'brain opus',
    'brain opus',
  ]);
  expect(filesOn(project, run.branch)).toEqual(['a']);
});

test('after kill -9 with three builders running, finished parts and counted failures carry over', async () => {
  let killed = false;
  const project = await filesProject(['a', 'b', 'c', 'd'], (request) => {
    const id = partOf(request);
    const failures = callsFor(project, id).length;
    if (id === 'b' && !request.model.includes('opus') && (killed || failures === 1))
      return result({ summary: 'Nothing' });
    return id === 'a' || killed ? writesItsFile(request) : { hang: true };
  });
  const engine = project.start(['brain', 'Write the files', '--done', 'cat a b c d']);
  const { agents, goal, costUsd, branch } = await until(async () => {
    const [run] = (await project.json('status')).runs;
    const hanging = ['b', 'c', 'd'].map((id) => callsFor(project, id).length).join() === '2,1,1';
    return hanging && run?.branch && run.agents.length === 3 && run;
  }, 'three builders');
  expect(agents.map(({ role, model }) => `${role} ${model}`)).toEqual(Array(3).fill('brain-builder sonnet'));
  expect(goal).toBe('Write the files; done when `cat a b c d` passes; round 1 of 30');
  engine.child.kill('SIGKILL');
  await engine.finished;
  killed = true;
  expect(filesOn(project, branch)).toEqual(['a']);

  const run = await project.json('resume');
  expect(run).toMatchObject({ state: 'done', outcome: { result: 'verified' } });
  expect(run.costUsd).toBeGreaterThan(costUsd);
  expect([callsFor(project, 'a').length, project.briefs('brain-plan').length]).toEqual([1, 1]);
  // Its second attempt was cut off and repeated; its first still counts.
  expect(callsFor(project, 'b')).toEqual([...Array(3).fill('brain-builder sonnet'), 'brain-builder opus']);
});

test('parallel builders overshoot the cap by at most one reply each, and share one gate', async () => {
  const dear = { tools: [shell('true')], usage: { output: 100_000 } };
  let raised = false;
  const project = await filesProject(['a', 'b', 'c'], (request) =>
    raised ? writesItsFile(request) : Array(20).fill(dear),
  );
  const capped = await project.json('brain', 'Write the files', '--done', 'cat a b c', '--budget', '4');
  expect(capped).toMatchObject({ code: 3, gates: [{ id: 'budget' }] });
  const replies = project.journal(capped.id).filter(({ type, role }) => type === 'usage' && role === 'brain-builder');
  const oneReply = Math.max(...replies.map(({ costUsd }) => costUsd));
  expect(capped.costUsd).toBeGreaterThanOrEqual(4);
  expect(capped.costUsd).toBeLessThan(4 + 3 * oneReply);
  raised = true;
  expect(await project.json('changes', '50')).toMatchObject({ state: 'done' });
});

test('a done command that needs a server leaves the sandbox only after a yes', async () => {
  let visits = 0;
  const server = createServer((_, response) => response.end(String(++visits)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const project = await filesProject(['a'], writesItsFile, { sandbox: true });
  const visit = `node -e "net.connect(${server.address().port}, '127.0.0.1').end('GET / HTTP/1.0\\\\r\\\\n\\\\r\\\\n').resume()"`;
  const asked = await project.json('brain', 'Write the file', '--done', `${visit} && cat a`, '--unattended');
  expect([asked.gates[0].id, visits, project.tasks()]).toEqual(['outside', 0, []]);
  expect([(await project.json('approve')).state, visits]).toEqual(['done', 2]);
});

test("a package script's files are part of the done check", async () => {
  const files = {
    'package.json': '{ "scripts": { "e2e": "sh ./ci/smoke.sh fixtures/in.txt" } }',
    'ci/smoke.sh': 'exit 1\n',
    'fixtures/in.txt': '',
    'src/a.js': '',
  };
  const plan = result({
    summary: 'One part.',
    done: 'npm run -s e2e',
    parts: [{ id: 'a', goal: 'Write a', paths: ['src/'], check: 'true' }],
  });
  const project = await createScriptedProject({ 'brain-propose': plan }, files);
  const { gates } = await project.json('brain', 'Make it work', '--unattended');
  expect(gates[0].decided).toContain('Protected, as the done check: ci/smoke.sh, fixtures/in.txt, package.json');
});

test('workers tag files in batches, also those that a part has made, and the engine writes their results into the project', async () => {
  const files = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`notes/${index}.txt`, 'A note\n']));
  const parts = [{ id: 'more', goal: 'Write a note', paths: ['notes/new.txt'], check: 'true' }];
  const chores = [{ id: 'tags', instructions: 'Tag it', files: 'notes/', output: 'tags.json', needs: ['more'] }];
  const tagged = ({ brief }) =>
    [...brief.matchAll(/^(\d+)\. notes/gm)].map(([, item]) => ({ item: Number(item), result: 'note' }));
  const tasks = {
    'brain-plan': result({ summary: 'Tag them.', parts, chores }),
    part: built(write('notes/new.txt', 'A note\n')),
    items: (request) => result({ results: tagged(request) }),
    'check-job': HOLDS,
    advice: result({ summary: 'Sound.' }),
  };
  const project = await createScriptedProject(tasks, files);
  const run = await project.json('brain', 'Tag the notes', '--done', 'cat tags.json', '--advisor', 'fable');
  expect(JSON.parse(project.git('show', `${run.branch}:tags.json`))).toHaveLength(31);
  const calls = project.model.requests.map(({ role, model, tools }) =>
    [role, /haiku|fable|opus|sonnet/.exec(model)[0], tools.includes('Write')].join(' '),
  );
  expect(calls).toEqual([
    'brain opus false',
    'brain-advisor fable false',
    'brain opus true',
    'brain opus true',
    'brain-worker haiku false',
    'brain-worker haiku false',
    'brain-worker haiku false',
    'brain-checker sonnet false',
    'brain-advisor fable false',
  ]);
});

const partFor = (id) =>
  result({ summary: `Add ${id}.`, parts: [{ id, goal: 'Write it', paths: [id], check: 'true' }] });

test('a finished job is revised, and its done command is run again by a person who knows it', async () => {
  const project = await filesProject(['a'], writesItsFile, { tasks: { 'brain-replan': partFor('b') } });
  await project.json('brain', 'Write the file', '--done', 'cat a');
  const run = await project.json('revise', 'Write b as well');
  expect(run, run.stderr).toMatchObject({ code: 0, outcome: { result: 'verified' } });
  expect(filesOn(project, run.branch)).toEqual(['a', 'b']);
  expect(project.briefs('check-job')[1]).toMatch(/Write the file[^]*Write b as well/);
  expect(await project.json('verify', run.branch, '--rerun')).toMatchObject({ code: 0, notes: [] });

  const clone = createProject({}, { commit: false });
  clone.git('pull', '-q', project.root, run.branch);
  const rerun = (...flags) => clone.kairos('verify', '--rerun', '--base', run.base, ...flags);
  expect(await rerun()).toMatchObject({ code: 1, stdout: expect.stringContaining('--done COMMAND') });
  expect([(await rerun('--done', 'cat a')).code, (await rerun('--done', 'cat c')).code]).toEqual([0, 1]);
});

test('a merge into a branch that has moved on runs the done command on the combined tree', async () => {
  const project = await filesProject(['a'], writesItsFile);
  await project.json('brain', 'Write the file', '--done', 'cat a && test ! -e clash');
  project.write({ '.gitignore': '.kairos\n', clash: '' });
  const moved = project.commit();
  expect(await project.kairos('merge')).toMatchObject({ code: 1, stderr: expect.stringContaining('test ! -e clash') });
  expect(project.git('rev-parse', 'HEAD')).toBe(moved);

  project.git('mv', 'clash', 'harmless');
  project.commit();
  expect((await project.kairos('merge')).code).toBe(0);
  expect(project.git('ls-files', 'a')).toBe('a');
});

test("a job's revision takes in its pull request's threads and a colleague's commit", async () => {
  const tasks = { ...filesJob(['a']).tasks, 'brain-replan': partFor('b') };
  const { fake, project } = await projectOn(github, { tasks });
  const { branch } = await project.json('brain', 'Write the file', '--done', 'cat a');
  expect(await project.json('pr')).toMatchObject({ code: 0 });
  const { comments } = fake.pulls[0];
  fake.addComment(comments, 'Where is b?', { author: 'mia', file: 'a', line: 1 });
  const theirs = asColleague(project, fake.bare, branch, { 'NOTES.md': 'Mine\n' });

  expect(await project.json('revise')).toMatchObject({ gates: [{ id: 'revise' }] });
  expect(await project.json('approve')).toMatchObject({ gates: [{ id: 'push' }] });
  expect(project.briefs('brain-replan')[0]).toContain('mia: Where is b?');
  const { head } = await project.json('approve');
  expect(fake.git('rev-parse', branch)).toBe(head);
  expect(fake.git('diff', '--name-only', theirs, head)).toBe('b');
  expect(comments.at(-1).body).toContain(`Revised in ${head.slice(0, 12)}`);
});

test("a job's pull request is brought up to date with its base", async () => {
  const { fake, project } = await projectOn(github, { tasks: filesJob(['a']).tasks });
  await project.json('brain', 'Write the file', '--done', 'cat a');
  asColleague(project, fake.bare, 'main', { 'NOTES.md': 'Mine\n' });
  expect(await project.json('pr', '--update')).toMatchObject({ code: 0, behind: 0 });
  expect((await project.json('diff')).files.map(({ path }) => path)).toEqual(['a']);
});
