import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { checkoutFiles } from '../../src/flows/track/steps/files.ts';
import { readTrack } from '../../src/flows/track/steps/read.ts';
import { createProject, KAIROS } from '../../test/support/project.ts';
import { finishedTrack } from '../../test/track/committed.ts';
import { item, TRACK, TYPESCRIPT } from '../../test/track/samples.ts';
import { timesBareNode } from '../timing.ts';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index, `0${index + 1}`));

/** A finished track: half of its items are in scope and have an entry, and half are criteria and have a test. */
function trackOf(items) {
  const count = items / 2;
  const tasks = Math.ceil(count / 10);
  const decision = (index) => `D${Math.floor(index / 10) + 1}`;
  const parts = times(count, (index) => {
    const module = `rates${Math.floor(index / 10)}`;
    const name = `rate${index}`;
    return {
      name,
      file: `src/${module}.ts`,
      source: `/** The rate for zone ${index}. */\nexport function ${name}(cents: number): number {\n  return Math.round(cents * ${index + 2});\n}\n\n`,
      test: { file: `test/${module}.test.ts`, name: `charges zone ${index}` },
      testSource: `test('charges zone ${index}', () => {\n  assert.equal(${name}(100), ${100 * (index + 2)});\n});\n\n`,
    };
  });
  const ofTask = (task, make) => times(count, make).slice(task * 10, task * 10 + 10);
  return finishedTrack({
    sample: { files: TYPESCRIPT.files, parts },
    adrText: `# Rates\n\n${times(tasks, (index) => `### D${index + 1}: Rates of region ${index}\n\nEach zone of region ${index} has a rate of its own, and a charge is rounded to whole cents.\n`).join('\n')}`,
    spec: {
      title: 'Rates',
      scope: {
        in_scope: times(count, (index, id) =>
          item(`IN-${id}`, `Zone ${index} is charged at its own rate`, decision(index)),
        ),
      },
      acceptance_criteria: times(count, (index, id) =>
        item(`AC-${id}`, `100 cents in zone ${index} cost ${100 * (index + 2)}`, decision(index)),
      ),
    },
    layers: [
      {
        layer: 'domain',
        entries: times(count, (index, id) => ({
          name: parts[index].name,
          file: parts[index].file,
          action: 'add',
          spec_refs: [`IN-${id}`],
        })),
      },
    ],
    plan: {
      summary: 'A task for each region.',
      tasks: times(tasks, (task) => ({
        id: `T${task + 1}`,
        description: `Region ${task}`,
        scope: 'domain',
        paths: [`src/rates${task}.ts`],
        covers: ofTask(task, (_, id) => [`IN-${id}`, `AC-${id}`]).flat(),
        entries: ofTask(task, (index) => `domain/rate${index}`),
        production_lines: 50,
        test_lines: 40,
      })),
    },
  });
}

export default async function () {
  const rows = [];
  for (const items of [20, 1_000, 10_000]) {
    const project = createProject(await trackOf(items));
    const [repeats, atMost] = [items > 1_000 ? 5 : 15, items === 1_000 ? 3 : undefined];
    const cache = join(project.repo.gitDirectory, 'kairos/tracks');
    function status() {
      const options = { cwd: project.root, env: project.env, encoding: 'utf8' } as const;
      const { status: code, stdout } = spawnSync(process.execPath, [KAIROS, 'track', 'status', '--strict'], options);
      if (code !== 0 || !stdout.includes(`${items} blue`)) throw new Error(`The chain is not whole:\n${stdout}`);
    }
    rows.push(
      {
        measure: `kairos track status, a finished track of ${items.toLocaleString('en')} spec items, unchanged`,
        value: await timesBareNode(status, repeats),
        unit: '× node',
        atMost,
      },
      {
        measure: '  the first time, or after a change to one of its files',
        value: await timesBareNode(() => (rmSync(cache, { recursive: true, force: true }), status()), repeats),
        unit: '× node',
        atMost,
      },
      {
        measure: '  reading its files and computing the signals, in a running process',
        value: await timesBareNode(() => readTrack(checkoutFiles(project.repo), TRACK), repeats),
        unit: '× node',
        atMost,
      },
    );
  }
  return rows;
}
