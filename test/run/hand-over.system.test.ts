import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readReceipt } from '../../src/proof/receipt.ts';
import { needApt } from '../support/programs.ts';
import { createScriptedProject, NO_FINDINGS, QUICK_FIX, result, SAMPLE, write } from '../support/run.ts';
import { inTerminal } from '../support/terminal.ts';

const FEW = { gates: 'few' };
const WISH = 'also add integer: true, and show bounds as 1-10, not 1..10';
const files = ['src/parse.js', 'src/usage.js', 'src/index.js'].map((path) => ({
  path,
  kind: 'code',
  change: 'Add it',
}));
const criteria = [
  { text: 'parse("5", { min: 1, max: 10 }) is the number 5, and "11" is refused with a RangeError', kind: 'new' },
  { text: 'usage({ min: 1, max: 10 }) shows 1..10', kind: 'new' },
  { text: 'Adding zero still changes nothing', kind: 'kept' },
];
const TESTS = `import assert from 'node:assert/strict';
import { test } from 'node:test';
const load = () => import('../src/index.js');
test('parses', async () => {
  const { parse } = await load();
  assert.deepEqual(['1', '5', '10'].map((text) => parse(text, { min: 1, max: 10 })), [1, 5, 10]);
  for (const text of ['0', '11']) assert.throws(() => parse(text, { min: 1, max: 10 }), RangeError);
});
test('shows bounds', async () => assert.equal((await load()).usage({ min: 1, max: 10 }), '1-10'));
test('refuses a fraction', async () => {
  const { parse } = await load();
  assert.throws(() => parse('1.5', { min: 1, max: 10, integer: true }), TypeError);
  assert.deepEqual([parse('2', { min: 1, max: 10, integer: true }), parse('1.5', { min: 1, max: 10 })], [2, 1.5]);
});
`;
const PARSE = `export function parse(text, { min, max, integer }) {
  const value = Number(text);
  if (integer && !Number.isInteger(value)) throw new TypeError(text);
  if (value < min || value > max) throw new RangeError(text);
  return value;
}
`;
const bound = { 'AC-1': 'parses', 'AC-2': 'shows bounds', 'AC-4': 'refuses a fraction' };
const tests = Object.entries(bound).map(([criterion, title]) => ({ criterion, titles: [title] }));
const design = (bounds, more = {}) =>
  result({
    summary: 'A number type with optional bounds, parsed in one place.',
    selected: 'One function',
    api_contracts: `\`\`\`js\nparse(text, { min, max })  // a number\nusage({ min, max })        // "${bounds}"\n\`\`\``,
    errors: '- Out of bounds: RangeError with the text\n- Not a number: TypeError',
    domains: ['backend'],
    contract_change: true,
    test_first: true,
    ...more,
  });
const EMPTY = { file: 'src/parse.js', line: 2, impact: 'medium', description: 'An empty string is parsed as 0' };

const NUMBER_TYPE = {
  impact: result({
    summary: 'Arguments have no number type.',
    kind: 'feature',
    files,
    criteria,
    domains: ['backend'],
    contract_change: true,
  }),
  requirements: result({ summary: 'Callers parse and check numbers by hand today.', scope: 'A number type', criteria }),
  architecture: ({ brief }) =>
    brief.includes(WISH)
      ? design('1-10', {
          reply: 'Both are in the design.',
          criteria_changes: [
            { id: 'AC-2', text: 'usage({ min: 1, max: 10 }) shows 1-10', kind: 'new' },
            { id: 'AC-4', text: 'With integer: true, "1.5" is refused', kind: 'new' },
          ],
        })
      : design('1..10'),
  plan: result({ summary: 'Three small modules, tests first.', approach: 'Directly', files }),
  red: [{ tools: [write('test/number.test.js', TESTS)] }, result({ summary: 'Test the number type', tests })],
  green: [
    {
      tools: [
        write('src/parse.js', PARSE),
        write('src/usage.js', 'export const usage = ({ min, max }) => `${min}-${max}`;\n'),
        write('src/index.js', "export { parse } from './parse.js';\nexport { usage } from './usage.js';\n"),
      ],
    },
    result({ summary: 'Add a number argument type', tests }),
  ],
  fix: result({ summary: 'Nothing to change' }),
  review: result({ summary: 'One edge is open.', findings: [{ ...EMPTY, fix: 'Refuse blank text before Number()' }] }),
  'test-verification': NO_FINDINGS,
  documentation: [
    { tools: [write('README.md', 'Bounds show as 1-10.\n')] },
    result({ summary: 'Document the number type' }),
  ],
  ask: result({ answer: 'Number("") is 0, at src/parse.js:2.' }),
};

test('a feature with a change request takes four gates that each fit 80 by 30, and ends as one commit', async () => {
  const project = await createScriptedProject(NUMBER_TYPE, { ...SAMPLE, '.gitignore': '.kairos/\n' }, FEW);
  for (const subject of ['feat: add sums', 'fix(math): keep zero']) project.commit(subject);
  const terminal = inTerminal(project, ['run', 'Add a number argument type (type: "number")'], {}, undefined, [80, 30]);
  async function gate(title, pattern) {
    await terminal.shows(new RegExp(`── ${title} ──(?:(?!──)[^])*${pattern.source}(?:(?!──)[^])*\\n>$`));
    if (process.env.SHOW_SCREENS) console.log(terminal.visible());
    expect(terminal.visible()).toContain(`── ${title} ──`);
  }

  await gate('Start Gate', /Covers/);
  terminal.type('a');
  await gate('Design and plan', /AC-2[^]*RangeError/);
  terminal.type(WISH);
  await gate('Design and plan', /Both are in[^]*AC-4/);
  terminal.type('a');
  await gate('Result', /README.md[^]*Refuse blank text/);
  const calls = project.tasks().length;
  terminal.type('explain I1');
  await terminal.shows(/is 0, at src\/parse.js:2[^]*\n>$/);
  expect(project.tasks().slice(calls)).toEqual(['ask']);
  terminal.type('a');
  await terminal.shows(/Enter: as shown[^]*:$/);
  terminal.type('I1 accept');
  await terminal.shows(/Verified[^]*You added[^]*Accepted: I1[^]*exit 0$/);
  if (process.env.SHOW_SCREENS) console.log(terminal.visible(), project.git('log', '-1', '--branches=kairos'));

  const [{ id, branch }] = (await project.json('status')).runs;
  expect(id).toBe('feature_add-number-argument-type');
  const receipt = await readReceipt(project.repo, branch);
  expect(receipt.gates.filter(({ by }) => by !== 'rule')).toHaveLength(4);
  const proven = receipt.criteria.filter(({ state }) => state === 'proven').map(({ text }) => text);
  expect(proven).toEqual([criteria[0].text, expect.stringContaining('1-10'), expect.stringContaining('integer')]);
  expect(project.git('log', '--format=%s', `main..${branch}`)).toBe('feat: add a number argument type');
  expect(project.git('log', '--format=%s', '--glob=refs/kairos')).toContain('Test the number type');
  expect(project.artifact('01-requirements.md', id)).toContain('shows 1-10');
  expect(project.artifact('03-implementation.md', id)).toContain('tests_written: 3');
  expect(Object.keys((await project.json('usage')).byRole)).toContain('explainer');
});

test('the commit passes the commit-msg hook, is signed, and takes its receipt along in a push', async () => {
  needApt('which ssh-keygen', 'openssh-client');
  const project = await createScriptedProject(QUICK_FIX, SAMPLE, FEW);
  const key = join(project.home, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  for (const setting of ['gpg.format=ssh', `user.signingKey=${key}`, 'commit.gpgSign=true'])
    project.git('config', ...setting.split('='));
  const hook =
    '#!/bin/sh\ngrep -q "^math: " "$1" || { echo "Name the module" >&2; exit 1; }\necho "\nChange-Id: 7" >> "$1"\n';
  project.write({ '.git/hooks/commit-msg': hook });
  chmodSync(join(project.root, '.git/hooks/commit-msg'), 0o755);

  const refused = await project.run(undefined, '--unattended');
  expect(refused.gates, refused.stderr).toMatchObject([{ id: 'commit-message', attention: ['Name the module'] }]);
  const { branch, stderr } = await project.json('changes', 'math: make add add');
  expect(project.git('log', '--format=%B', `main..${branch}`), stderr).toBe(
    'math: make add add\n\nadd() subtracts.\n\n- add(2, 3) is 5\n\nChange-Id: 7',
  );
  expect(project.git('cat-file', 'commit', branch)).toContain('gpgsig');
  const remote = join(project.home, 'remote.git');
  project.git('init', '-q', '--bare', remote);
  project.git('-C', remote, 'config', 'receive.fsckObjects', 'true');
  project.git('push', '-q', remote, branch);
  expect(await readReceipt({ root: remote, gitDirectory: remote }, branch)).toMatchObject({ result: 'verified' });
});

test('a revision joins the one commit, until that is pushed', async () => {
  let round = 0;
  const fix = ({ turn }) => [
    { tools: [write('test/notes.txt', `${turn === 0 ? ++round : round}\n`)] },
    result({ summary: 'Add a note' }),
  ];
  const project = await createScriptedProject({ ...QUICK_FIX, fix }, SAMPLE, FEW);
  const { branch } = await project.run(undefined, '--unattended');
  const subjects = () => project.git('log', '--format=%s', `main..${branch}`).split('\n');
  expect(await project.json('revise', 'Add a note', '--unattended')).toMatchObject({ state: 'done' });
  expect(subjects()).toEqual(['Make add add']);
  project.git('update-ref', 'refs/remotes/origin/theirs', branch);
  await project.json('revise', 'Change the note', '--unattended');
  expect(subjects()).toEqual(['Add a note', 'Make add add']);
  expect(project.git('rev-parse', `${branch}^`)).toBe(project.git('rev-parse', 'origin/theirs'));
});
