import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { SCENARIOS } from './scenarios.ts';

/** `npm run test:faults` strikes at every journal write. Otherwise a few seeded ones stand for them. */
const isWhole = Boolean(process.env.KAIROS_ALL_FAULTS);
const KINDS = ['before', 'torn', 'after'];
const seeded = (count, max) => fc.sample(fc.noBias(fc.integer({ min: 1, max })), { seed: 13, numRuns: count });

const sabotaged = (fault) => ({
  env: { NODE_OPTIONS: `--require "${join(import.meta.dirname, 'saboteur.cjs')}"`, FAULT: fault },
});

/** Resumes, and approves what waits, to the end. Gives all that must not depend on a crash. */
async function endOf(project, command) {
  const { runs } = await project.json('status');
  let run = await (runs.length > 0 ? project.json('resume') : project.json(...command, '--unattended'));
  for (let answers = 0; run.state === 'waiting' && answers < 20; answers++) run = await project.json('approve');
  expect(run, run.stderr).toMatchObject({ state: 'done' });
  const calls = project.model.requests.length;
  expect(await project.json('resume', '--run', run.id)).toMatchObject({ state: 'done', head: run.head });
  expect(project.model.requests).toHaveLength(calls);

  const finished = project
    .journal(run.id)
    .flatMap(({ type, kind, step }) => (type === 'step-done' && kind === 'agent' ? step : []));
  return {
    tree: project.git('rev-parse', `${run.branch}^{tree}`),
    result: run.outcome.result,
    agents: finished.toSorted(),
    artifacts: readdirSync(join(project.root, '.kairos', run.id)),
    verifies: (await project.kairos('verify', run.branch)).code,
    checkout: project.git('status', '--porcelain', '--', ':!.kairos'),
  };
}

describe.each(Object.entries(SCENARIOS))('%s', (_, { create, command }) => {
  let undisturbed;
  let writes;
  let duration;

  beforeAll(async () => {
    const project = await create();
    const started = Date.now();
    const { id } = await project.json(...command, '--unattended');
    duration = Date.now() - started;
    writes = project.journal(id).length - 2;
    undisturbed = await endOf(project, command);
  });

  async function survives(strike, what) {
    const project = await create();
    await strike((options) => project.start([...command, '--unattended'], options), project);
    expect(await endOf(project, command), what).toEqual(undisturbed);
  }

  test('a kill at a journal write, and another while resuming, leave the same end', { timeout: 0 }, async () => {
    for (const write of isWhole ? Array.from({ length: writes }, (_, index) => index + 1) : seeded(2, writes)) {
      const fault = `${KINDS[write % 3]}:${write}`;
      await survives(async (start, project) => {
        expect((await start(sabotaged(fault)).finished).code, fault).toBe(null);
        await project.start(['resume'], sabotaged(`${KINDS[(write + 1) % 3]}:${1 + (write % 7)}`)).finished;
      }, fault);
    }
  });

  test('a kill at a random moment leaves the same end', { timeout: 0 }, async () => {
    for (const permille of seeded(isWhole ? 25 : 1, 1000)) {
      await survives(async (start) => {
        const { child, finished } = start();
        await sleep((duration * permille) / 1000);
        child.kill('SIGKILL');
        await finished;
      }, `killed at ${permille}‰`);
    }
  });

  test('a full disk is named, and the run goes on once there is room', { timeout: 0 }, async () => {
    for (const write of seeded(isWhole ? 15 : 1, writes)) {
      await survives(async (start) => {
        const { code, stdout, stderr } = await start(sabotaged(`full:${write}`)).finished;
        expect(code, stderr).toBe(1);
        expect(stdout + stderr).toContain('no space left');
        expect(stdout + stderr).not.toMatch(/^\s+at /m);
      }, `full at ${write}`);
    }
  });
});
