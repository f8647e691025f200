import { setTimeout as sleep } from 'node:timers/promises';
import { WHOLE_PIPELINE } from '../../test/support/pipeline.ts';
import { needSandbox } from '../../test/support/programs.ts';
import { byTask, createScriptedProject, REQUEST, SAMPLE } from '../../test/support/run.ts';
import { milliseconds } from '../timing.ts';

const REPLY_MS = 2000;
const REVIEWS = ['review', 'security-review', 'test-verification'];

/** Each role reads twice before the rest of its script, as a real one would at the least. */
const READING = [
  { tools: [{ name: 'read', input: { path: 'src/math.js' } }] },
  { tools: [{ name: 'read', input: { path: 'package.json' } }] },
];
const TASKS = Object.fromEntries(Object.entries(WHOLE_PIPELINE).map(([task, turns]) => [task, READING.concat(turns)]));

export default async function pipeline() {
  needSandbox();
  const script = byTask(TASKS);
  const project = await createScriptedProject((request) => sleep(REPLY_MS).then(() => script(request)), SAMPLE, {
    sandbox: true,
  });
  let run;
  const total = await milliseconds(async () => {
    run = await project.run(`${REQUEST}\n\n## KAIROS Pipeline\nSize: XL\nAdd: release-planner`, '--unattended');
  });
  if (run.state !== 'done') throw new Error(`The run is ${run.state}: ${run.stderr}`);

  const events = project.journal();
  const at = (event) => Date.parse(event.at);
  const wave = events.filter(({ step }) => step?.startsWith('review/wave/'));
  const replies = (task) => project.model.requests.filter((request) => request.task === task).length * REPLY_MS;
  const slowestReviewer = Math.max(...REVIEWS.map(replies));
  const inSequence = project.tasks().filter((task) => !REVIEWS.includes(task));
  const tests = events
    .filter(({ type, kind }) => type === 'step-done' && kind === 'prove')
    .flatMap(({ result }) => result.checks.filter(({ cached }) => !cached))
    .reduce((sum, { durationMs }) => sum + durationMs, 0);
  const critical = inSequence.reduce((sum, task) => sum + replies(task), slowestReviewer + tests);
  return [
    {
      measure: `full pipeline, ${project.model.requests.length} replies of 2 s: wall time`,
      value: total / 1000,
      unit: 's',
    },
    { measure: 'that, over the critical path of replies and tests', value: total / critical, unit: 'x', atMost: 1.1 },
    {
      measure: "the review wave, over its slowest reviewer's replies",
      value: (at(wave.at(-1)) - at(wave[0])) / slowestReviewer,
      unit: 'x',
      atMost: 1.2,
    },
  ];
}
