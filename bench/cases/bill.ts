import { execFile } from 'node:child_process';
import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { conversationsDirectory } from '../../src/engine/layout.ts';
import { CLAUDE } from '../../test/support/programs.ts';
import { createScriptedProject, read, shell } from '../../test/support/run.ts';
import { BUG, FEATURE } from '../bill/jobs.ts';
import { simulatedBill } from '../bill/price.ts';
import { LIBRARY } from '../bill/project.ts';

const MOST_GATES = 10;

/** Whether the conversation has a file's text already, by a hand-over, a read or a write. */
const holds = ({ body, text }, path) =>
  text.includes(`<data name="File ${path}">`) ||
  new RegExp(`"file_path":"[^"]*${path}"`).test(JSON.stringify(body.messages));

/** The replies for one piece of work. Both sides follow the same rule: read only what the conversation lacks. */
function repliesFor({ search, reads = [], edits = [], tests }, request, runTests, last) {
  const turns = [
    search ? [{ name: 'Grep', input: { pattern: search } }] : [],
    reads.filter((path) => !holds(request, path)).map(read),
    [...edits, ...(tests ? [runTests] : [])],
  ];
  return [...turns.filter((tools) => tools.length > 0).map((tools) => ({ tools })), last];
}

function metered(bill, script) {
  return createScriptedProject(
    (request) => {
      const reply = script(request);
      bill.add(request, reply);
      return reply;
    },
    LIBRARY,
    { gates: 'few', gaps: true },
  );
}

async function throughKairos({ request, change, tasks, expected }, isCold) {
  const bill = simulatedBill();
  const replies = {};
  const project = await metered(bill, (asked) => {
    const work = [tasks[asked.task]].flat();
    const piece = work[Math.min(asked.call, work.length - 1)];
    if (asked.turn === 0)
      replies[asked.task] = repliesFor(piece, asked, shell('npm test'), { result: { result: piece.result } });
    return replies[asked.task][asked.turn];
  });
  let run = await project.run(request);
  let changes = change;
  for (let gates = 0; run.state === 'waiting' && gates < MOST_GATES; gates++) {
    if (isCold) {
      bill.expire();
      const kept = conversationsDirectory(project.repo, run.id);
      for (const id of readdirSync(kept)) utimesSync(join(kept, id, 'state.json'), 0, 0);
    }
    const asksForChange = changes && run.gates[0].id === 'review';
    run = await project.json(...(asksForChange ? ['changes', changes] : ['approve']));
    if (asksForChange) changes = undefined;
  }
  if (run.state !== 'done' || !project.git('show', `${run.branch}:${expected[0]}`).includes(expected[1]))
    throw new Error(`The run is ${run.state}: ${run.stderr}`);
  return bill.total();
}

async function plainSession({ request, prompts, expected }, isCold) {
  const bill = simulatedBill();
  const runTests = { name: 'Bash', input: { command: 'npm test', description: 'Run the tests' } };
  const summary = { text: 'Done. I made the change, added tests for it, and all the tests pass.' };
  let [piece, replies] = [];
  const project = await metered(bill, (asked) => (replies ??= repliesFor(piece, asked, runTests, summary)).shift());
  const env = {
    ...project.env,
    ANTHROPIC_BASE_URL: project.model.url,
    ANTHROPIC_API_KEY: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    // This line differs from prompt to prompt. A real cache may ignore it, and the simulated one would not.
    CLAUDE_CODE_ATTRIBUTION_HEADER: '0',
  };
  for (const prompt of prompts) {
    [piece, replies] = [prompt, undefined];
    if (isCold) bill.expire();
    const flags = ['--model', 'sonnet', '--permission-mode', 'acceptEdits', '--allowedTools', 'Grep,Bash(npm test:*)'];
    const args = ['-p', prompt.text ?? request, ...(prompt.text ? ['--continue'] : []), ...flags];
    const running = promisify(execFile)(CLAUDE, args, { cwd: project.root, env });
    running.child.stdin.end();
    await running;
  }
  if (!project.read(expected[0]).includes(expected[1])) throw new Error('The plain session did not make its edits.');
  return bill.total();
}

export default async function bill() {
  const rows = [];
  for (const { name, job, atMost } of [
    { name: 'feature', job: FEATURE, atMost: 2 },
    { name: 'bug', job: BUG, atMost: 1 },
  ]) {
    for (const cache of ['warm', 'cold']) {
      const [ours, plain] = [await throughKairos(job, cache === 'cold'), await plainSession(job, cache === 'cold')];
      rows.push(
        { measure: `${name}, ${cache}: Kairos, in ${ours.requests} requests`, value: ours.cents, unit: 'cents' },
        {
          measure: `${name}, ${cache}: a plain session, in ${plain.requests} requests`,
          value: plain.cents,
          unit: 'cents',
        },
        {
          measure: `${name}, ${cache}: Kairos over the plain session`,
          value: ours.cents / plain.cents,
          unit: 'x',
          atMost,
        },
      );
    }
  }
  return rows;
}
