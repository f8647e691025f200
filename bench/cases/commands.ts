import { spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KAIROS } from '../../test/support/project.ts';
import {
  ADD_TEST,
  createScriptedProject,
  FIX_CODE,
  IMPACT,
  QUICK_FIX,
  REQUEST,
  RUN,
  result,
  SAMPLE,
  WRITTEN,
  write,
} from '../../test/support/run.ts';
import { withPeakMemory } from '../memory.ts';
import { milliseconds, timesBareNode } from '../timing.ts';

const runFolder = (project, id = RUN) => join(project.repo.gitDirectory, 'kairos/runs', id);

function timed(project, args, repeats?) {
  return timesBareNode(() => {
    const { status, stderr } = spawnSync(process.execPath, [KAIROS, ...args], {
      cwd: project.root,
      env: project.env,
      maxBuffer: 2 ** 28,
    });
    if (status !== 0 && status !== 3) throw new Error(`kairos ${args.join(' ')}: ${stderr.toString()}`);
  }, repeats);
}

async function startUp() {
  const project = await createScriptedProject(QUICK_FIX);
  await project.run(REQUEST, '--unattended');
  const rows = [];
  for (const [command, atMost] of [['--version', 2], ['--help', 2], ['status', 2], ['log'], ['diff'], ['usage']]) {
    rows.push({ measure: `${command}, over node -e 0`, value: await timed(project, [command]), unit: 'x', atMost });
  }
  const summary = readFileSync(join(runFolder(project), 'summary.json'), 'utf8');
  for (let copy = 1; copy < 1000; copy++) {
    const id = `feature_copy-${copy}`;
    cpSync(join(runFolder(project), 'journal.jsonl'), join(runFolder(project, id), 'journal.jsonl'));
    writeFileSync(join(runFolder(project, id), 'summary.json'), summary.replaceAll(RUN, id));
  }
  return [
    ...rows,
    {
      measure: 'status with 1,000 runs, over node -e 0',
      value: await timed(project, ['status']),
      unit: 'x',
      atMost: 3,
    },
    { measure: 'usage with 1,000 runs, over node -e 0', value: await timed(project, ['usage']), unit: 'x', atMost: 4 },
  ];
}

/** A long journal is mostly replies, each with its usage. */
async function longJournal() {
  const project = await createScriptedProject(QUICK_FIX);
  await project.run();
  await project.json('approve');
  const reply = `${JSON.stringify({ ...project.journal().find(({ type }) => type === 'usage'), costUsd: 0 })}\n`;
  const grow = (events) => appendFileSync(join(runFolder(project), 'journal.jsonl'), reply.repeat(events));
  grow(20_000);
  const ratio = await timed(project, ['resume'], 7);
  const { megabytes } = await withPeakMemory(project, ['resume']);
  grow(180_000);
  return [
    { measure: 'resume at 20,000 events, over node -e 0', value: ratio, unit: 'x', atMost: 10 },
    { measure: 'its memory', value: megabytes, unit: 'MB', atMost: 200 },
    {
      measure: 'resume at ten times the events, over that',
      value: (await timed(project, ['resume'], 3)) / ratio,
      unit: 'x',
      atMost: 10,
    },
    {
      measure: 'its memory, over that',
      value: (await withPeakMemory(project, ['resume'])).megabytes / megabytes,
      unit: 'x',
      atMost: 10,
    },
  ];
}

async function runWith(lines, otherFiles) {
  const table = Array.from({ length: lines }, (_, index) => `export const value${index} = ${index};\n`).join('');
  const others = Array.from({ length: otherFiles }, (_, index) => [
    `lib/${index % 250}/file${index}.js`,
    `export default ${index};\n`,
  ]);
  const project = await createScriptedProject(
    {
      ...QUICK_FIX,
      impact: result({ ...IMPACT, files: [...IMPACT.files, { path: 'src/table.js', kind: 'code', change: 'New' }] }),
      implement: [
        QUICK_FIX.implement[0],
        { tools: [FIX_CODE, ADD_TEST, write('src/table.js', table)] },
        result(WRITTEN),
      ],
    },
    { ...SAMPLE, ...Object.fromEntries(others) },
  );
  let ran;
  const ms = await milliseconds(
    async () => (ran = await withPeakMemory(project, ['run', REQUEST, '--areas', 'all', '--unattended'])),
  );
  if (ran.code !== 0) throw new Error(ran.stdout);
  return { ms, megabytes: ran.megabytes };
}

async function largeRuns() {
  const [small, long, wide] = [await runWith(1, 0), await runWith(10_000, 0), await runWith(1, 50_000)];
  return [
    { measure: "a small run's engine memory", value: small.megabytes, unit: 'MB', atMost: 200 },
    { measure: 'a run with a 10,000-line diff, over the small one', value: long.ms / small.ms, unit: 'x' },
    { measure: 'its engine memory', value: long.megabytes, unit: 'MB', atMost: 200 },
    { measure: 'a first run in a repo of 50,000 files, over the small one', value: wide.ms / small.ms, unit: 'x' },
    { measure: 'its engine memory', value: wide.megabytes, unit: 'MB', atMost: 200 },
  ];
}

export default async function commands() {
  return [...(await startUp()), ...(await longJournal()), ...(await largeRuns())];
}
