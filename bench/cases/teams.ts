import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { byUrgency } from '../../src/flows/shared/tasks.ts';
import { closeModels, createScriptedProject, result, SAMPLE, write } from '../../test/support/run.ts';
import { pipeline, wrote } from '../../test/workspace/runs/drive.ts';

const PARALLEL = 4;
const REPLIES_IN_A_TASK = 2;
const REPLY_MS = 10_000;

const range = (length) => Array.from({ length }, (_, index) => index);

/** Each task needs up to two of those before it, picked by arithmetic so that no wave is even. */
const planOf = (count) =>
  range(count).map((n) => ({
    id: `t${n}`,
    goal: `Add module ${n}`,
    paths: [`src/m${n}.js`],
    needs: [...new Set([n - 3 - ((n * 7) % 5), n % 3 === 0 ? n - 2 - (n % 4) : -1])].flatMap((need) =>
      need < 0 ? [] : `t${need}`,
    ),
  }));

/** How many task lengths a greedy schedule takes when all tasks are equally long and nothing else costs time. */
function idealSlots(tasks) {
  let left = byUrgency(tasks);
  let slots = 0;
  for (; left.length > 0; slots++) {
    const ready = left.filter(({ needs }) => !left.some(({ id }) => needs.includes(id))).slice(0, PARALLEL);
    left = left.filter((task) => !ready.includes(task));
  }
  return slots;
}

/** The most that the engine's own process has held, without the agents and commands that it starts. */
async function peakMegabytes({ child, finished }) {
  let peak = 0;
  for (let running = true; running; running = await Promise.race([finished.then(() => false), sleep(100, true)])) {
    const status = child.exitCode === null ? readFileSync(`/proc/${child.pid}/status`, 'utf8') : '';
    peak = Math.max(peak, Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? 0) / 1024);
  }
  return peak;
}

async function runPlan(count, delayMs) {
  const tasks = planOf(count);
  const files = tasks.flatMap(({ paths }) => paths);
  const criteria = [{ text: 'Adding zero changes nothing', kind: 'kept' }];
  const project = await createScriptedProject(
    {
      ...pipeline({ files, criterion: '', impact: { criteria }, plan: { tasks } }),
      requirements: result({ summary: 'As asked.', scope: 'Modules', criteria }),
      implement({ brief }) {
        const [, n] = [...brief.matchAll(/one task of the plan, t(\d+)/g)].at(-1);
        const replies = [
          { tools: [write(`src/m${n}.js`, `export const m = (x) => x + ${n};\n`)] },
          wrote(`Add m${n}`, 'adding zero changes nothing'),
        ];
        return replies.map((reply) => ({ ...reply, delayMs }));
      },
    },
    { ...SAMPLE, '.kairos-cfg/config': `parallel: ${PARALLEL}\n` },
  );
  let run = await project.run('Add the modules');
  while (run.gates[0].id !== 'plan') run = await project.json('approve');
  const engine = project.start(['approve', '--unattended', '--json']);
  const peak = await peakMegabytes(engine);
  const { json, stderr } = await engine.finished;
  if (json.state !== 'done') throw new Error(`The plan did not finish: ${JSON.stringify(json.gates)}\n${stderr}`);

  const events = project.journal(run.id);
  const building = events.filter(({ step }) => /^implementation\/(tasks|joined)/.test(step ?? ''));
  const tookMs = Date.parse(building.at(-1).at) - Date.parse(building[0].at);
  // The checks as they ran on the base, with nothing beside them.
  const baseline = events.find(({ type, kind }) => type === 'step-done' && kind === 'baseline').result;
  const checksMs = baseline.checks.reduce((sum, { durationMs }) => sum + durationMs, 0);
  return { peak, ratio: tookMs / (idealSlots(tasks) * (REPLIES_IN_A_TASK * delayMs + checksMs) + checksMs) };
}

export default async function measure() {
  try {
    const small = await runPlan(20, REPLY_MS);
    const large = await runPlan(200, 0);
    return [
      {
        measure: `20-task plan, ${REPLY_MS / 1000} s a reply, over an ideal greedy schedule`,
        value: small.ratio,
        unit: '×',
        atMost: 1.15,
      },
      { measure: "200-task plan: the engine's peak memory", value: large.peak, unit: 'MB', atMost: 300 },
    ];
  } finally {
    await closeModels();
  }
}
