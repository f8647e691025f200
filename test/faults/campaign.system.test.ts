import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { lineNamer } from './line-names.cjs';
import { MORE_SCENARIOS } from './more-scenarios.ts';
import { SCENARIOS, sabotaged, takeToTheEnd } from './scenarios.ts';

/** `npm run test:faults` strikes at every line of each journal. Otherwise a few seeded lines stand for them. */
const isWhole = Boolean(process.env.KAIROS_ALL_FAULTS);
const KINDS = ['before', 'torn', 'after'];
/** One run is killed at every eighth line, so that it has seven lines to recover in. */
const STRIDE = 8;

const seeded = (lines, count, seed) =>
  fc.sample(fc.noBias(fc.shuffledSubarray(lines, { minLength: count, maxLength: count })), { seed, numRuns: 1 })[0];

/** All that must not depend on a crash. Resuming the finished run once more must change nothing. */
async function endOf(project, command, start?) {
  const run = await takeToTheEnd(project, command, start);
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
    outside: project.outside?.(),
  };
}

const suite = isWhole ? describe.concurrent : describe;

suite.each(Object.entries({ ...SCENARIOS, ...MORE_SCENARIOS }))('%s', { timeout: 0 }, (name, { create, command }) => {
  let undisturbed;
  let lines;
  let duration;

  beforeAll(async () => {
    const project = await create();
    const started = Date.now();
    undisturbed = await endOf(project, command);
    duration = Date.now() - started;
    // The first two lines are written as one, with the run's folder.
    lines = [...new Set(project.journal(undisturbed.id).slice(2).map(lineNamer()))];
  });

  /** Strikes one run at each of these lines, and gives those that it never wrote. */
  async function survives(targets, kindOf, afterStrike) {
    const project = await create();
    const left = new Set(targets);
    async function start(args) {
      const ended = await project.start(args, sabotaged(`${kindOf(left.size)}:${JSON.stringify([...left])}`)).finished;
      const isStruck = left.delete(/^Struck: (.*)/m.exec(ended.stderr)?.[1]);
      if (isStruck) await afterStrike(ended, project, left.size);
      return { ...ended, isStruck };
    }
    expect(await endOf(project, command, start), targets.join(', ')).toEqual(undisturbed);
    return [...left];
  }

  test.sequential('kills at journal writes, and more while resuming, leave the same end', async () => {
    async function killAgain({ code }, project, count) {
      expect(code).toBe(null);
      if (count % 5 === 0)
        await project.start(['resume'], sabotaged(`${KINDS[count % 3]}:${1 + (count % 2)}`)).finished;
    }
    const kill = (targets, turn) => survives(targets, (count) => KINDS[(count + turn) % 3], killAgain);
    if (!isWhole) return expect((await kill(seeded(lines, 3, 13), 0)).length).toBeLessThan(3);
    for (let turn = 0; turn < STRIDE; turn++) {
      const missed = await kill(
        lines.filter((_, index) => index % STRIDE === turn),
        turn,
      );
      // An earlier kill can change which lines a step writes, so each of those gets a run of its own.
      for (const line of missed) expect(await kill([line], turn)).toEqual([]);
    }
  });

  if (!isWhole && name in MORE_SCENARIOS) return;

  test.sequential('kills at random moments leave the same end', async () => {
    const moments = fc.array(fc.noBias(fc.double({ min: 0.03, max: 0.3, noNaN: true })), {
      minLength: 3,
      maxLength: 3,
    });
    for (const shares of fc.sample(moments, { seed: 14, numRuns: isWhole ? 4 : 1 })) {
      const project = await create();
      const delays = shares.map((share) => share * duration);
      async function start(args) {
        const { child, finished } = project.start(args);
        const timer = delays.length > 0 && setTimeout(() => child.kill('SIGKILL'), delays.pop());
        const ended = await finished.finally(() => clearTimeout(timer));
        return { ...ended, isStruck: ended.code === null };
      }
      expect(await endOf(project, command, start), `killed after ${shares.join()}`).toEqual(undisturbed);
    }
  });

  test.sequential('a full disk is named, and the run goes on once there is room', async () => {
    const targets = seeded(lines.slice(0, -1), isWhole ? 10 : 2, 15);
    const missed = await survives(
      targets,
      () => 'full',
      ({ code, stdout, stderr }) => {
        expect(code, stderr).toBe(1);
        expect(stdout + stderr).toContain('no space left');
        expect(stdout + stderr).not.toMatch(/^\s+at /m);
      },
    );
    expect(missed.length).toBeLessThan(targets.length);
  });
});
