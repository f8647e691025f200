import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { atWrite, runUntilStruck, SCENARIOS, sabotaged, takeToTheEnd } from './scenarios.ts';

/** `npm run test:faults` strikes at every journal write. Otherwise a seeded one stands for them. */
const isWhole = Boolean(process.env.KAIROS_ALL_FAULTS);
const KINDS = ['before', 'torn', 'after'];
const seeded = (count, max, seed) =>
  fc.sample(fc.noBias(fc.integer({ min: 1, max })), { seed, numRuns: isWhole ? count : 1 });

/** All that must not depend on a crash. Resuming the finished run once more must change nothing. */
async function endOf(project, command) {
  const run = await takeToTheEnd(project, command);
  expect(run, run.stderr).toMatchObject({ state: 'done' });
  const calls = project.model.requests.length;
  expect(await project.json('resume', '--run', run.id)).toMatchObject({ state: 'done', head: run.head });
  expect(project.model.requests).toHaveLength(calls);

  const finished = project
    .journal(run.id)
    .flatMap(({ type, kind, step }) => (type === 'step-done' && kind === 'agent' ? step : []));
  return {
    id: run.id,
    tree: project.git('rev-parse', `${run.branch}^{tree}`),
    result: run.outcome.result,
    agents: finished.toSorted(),
    artifacts: readdirSync(join(project.root, '.kairos', run.id)),
    verifies: (await project.kairos('verify', run.branch)).code,
    checkout: project.git('status', '--porcelain', '--', ':!.kairos'),
  };
}

describe.each(Object.entries(SCENARIOS))('%s', { timeout: 0 }, (_, { create, command }) => {
  let undisturbed;
  let writes;
  let duration;

  beforeAll(async () => {
    const project = await create();
    const started = Date.now();
    undisturbed = await endOf(project, command);
    duration = Date.now() - started;
    // The first two lines are written as one, with the run's folder.
    writes = project.journal(undisturbed.id).length - 2;
  });

  async function survives(what, strike) {
    const project = await create();
    await strike(project);
    expect(await endOf(project, command), what).toEqual(undisturbed);
  }

  test('a kill at a journal write, and another while resuming, leave the same end', async () => {
    for (const write of isWhole ? Array.from({ length: writes }, (_, index) => index + 1) : seeded(1, writes - 5, 13)) {
      await survives(`killed at write ${write}`, async (project) => {
        const { code } = await runUntilStruck(project, command, atWrite(project, KINDS[write % 3], write));
        // How many lines a run takes varies a little with the order of parallel steps.
        if (write <= writes - 5) expect(code).toBe(null);
        await project.start(['resume'], sabotaged(`${KINDS[(write + 1) % 3]}:${1 + (write % 7)}`)).finished;
      });
    }
  });

  test('a kill at a random moment leaves the same end', async () => {
    for (const permille of seeded(15, 900, 14)) {
      await survives(`killed at ${permille}‰`, (project) => {
        const deadline = Date.now() + (duration * permille) / 1000;
        return runUntilStruck(project, command, (args) => {
          const { child, finished } = project.start(args);
          const timer = setTimeout(() => child.kill('SIGKILL'), deadline - Date.now());
          return finished.finally(() => clearTimeout(timer));
        });
      });
    }
  });

  test('a full disk is named, and the run goes on once there is room', async () => {
    for (const write of seeded(10, writes - 5, 15)) {
      await survives(`full at write ${write}`, async (project) => {
        const { code, stdout, stderr } = await runUntilStruck(project, command, atWrite(project, 'full', write));
        expect(code, stderr).toBe(1);
        expect(stdout + stderr).toContain('no space left');
        expect(stdout + stderr).not.toMatch(/^\s+at /m);
      });
    }
  });
});
