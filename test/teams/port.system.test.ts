import { expect, test } from 'vitest';
import { createScriptedProject, result, shell } from '../support/run.ts';

const OLD = [
  'total=0',
  'for amount in "$@"; do',
  '  total=$((total + amount))',
  'done # with all',
  '[ $# -gt 0 ] || exit 2',
  'echo "$total"',
];
const FILES = {
  'sum.sh': `${OLD.join('\n')}\n`,
  run: 'exec sh sum.sh "$@"\n',
  'check.sh': '[ "$(sh run 2 3)" = 5 ]\n',
};
const PORT = { old_files: ['sum.sh'], old_command: 'sh "$ROOT/sum.sh"', new_command: 'node "$ROOT/sum.js"' };
const SUM = 'const all = process.argv.slice(2);\nconsole.log(String(all.reduce((a, b) => a + Number(b), 0)));\n';
const put = (path, text) => shell(`cat > ${path} <<'END'\n${text}END`);
const parts = [{ id: 'sum', goal: 'Port it', paths: ['*.js', '*.sh', 'run'], check: 'true' }];

test('a port needs no gate, and is done only when the old code is unused and both programs agree', async () => {
  const attempts = [
    [shell('cp sum.sh legacy.sh; rm sum.sh'), put('run', 'exec sh legacy.sh "$@"\n')],
    [shell('rm legacy.sh'), put('sum.js', SUM), put('run', 'exec node sum.js "$@"\n'), shell('sh "$OLD/sum.sh" 40 2')],
    [put('sum.js', SUM.replace('\n', '\nif (all.length === 0) process.exit(2);\n'))],
  ];
  const project = await createScriptedProject(
    {
      'brain-plan': result({ summary: 'Port it.', parts, port: PORT }),
      'brain-replan': result({ summary: 'Mend it.', parts }),
      part: ({ call }) => [...attempts[call].map((tool) => ({ tools: [tool] })), result({ summary: 'Port the sum' })],
      'check-job': result({
        summary: 'Tried.',
        cases: [],
        findings: [],
        comparisons: ['program 1 2', 'program', 'program 1; date +%N; echo $RANDOM'],
      }),
    },
    FILES,
  );
  const run = await project.json('brain', 'Port sum.sh to JavaScript', '--done', 'sh check.sh');
  expect(run, JSON.stringify(run.gates)).toMatchObject({ code: 0, outcome: { result: 'verified' } });
  const [first, second] = project.briefs('brain-replan');
  expect(first).toMatch(/Taken out">\nlegacy.sh/);
  expect(second).toMatch(/differ on: program\nOld:[^]*exit 2[^]*New:[^]*exit 0/);
  expect(JSON.stringify(project.model.requests)).toContain('42\\nExit code 0');
  expect(run.outcome.lines.join('\n')).toMatch(
    /before any work[^]*same output on 2 cases[^]*1 case could not be compared/,
  );
  expect((await project.kairos('verify', run.branch)).stdout).toContain('before any work');
});
