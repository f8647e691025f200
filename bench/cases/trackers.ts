import { setTimeout as sleep } from 'node:timers/promises';
import { fitBody } from '../../src/trackers/text/fit.ts';
import { toMarkdown } from '../../src/trackers/text/markdown.ts';
import { closeModels, REQUEST } from '../../test/support/run.ts';
import { github } from '../../test/trackers/fakes/github.ts';
import { closeServers, status } from '../../test/trackers/fakes/server.ts';
import { projectOn } from '../../test/trackers/runs.ts';
import { median, milliseconds } from '../timing.ts';

const REPEATS = 3;
const SLOW_TRACKER_MS = 2000;

/** The median ratio of two measures, taken in turns so that both meet the same load. */
async function ratio(ours, theirs) {
  const ratios = [];
  for (let turn = 0; turn < REPEATS; turn++) ratios.push((await ours()) / (await theirs()));
  return median(ratios);
}

/** From the journal, so that it ends with the last step and not with the last comment. */
async function timeOfSteps(flag) {
  const { fake, project, id } = await projectOn(github);
  const slowly = () => sleep(SLOW_TRACKER_MS, status(201));
  fake.fail(/^POST/, slowly, { stored: true, times: Infinity });
  await project.json('run', '#42', '--unattended', flag);
  const journal = project.journal(id);
  return Date.parse(journal.at(-1).at) - Date.parse(journal[0].at);
}

async function timeToFirstGate(request) {
  const { project } = await projectOn(github, { issue: { description: 'add(2, 3) gives -1.' } });
  return milliseconds(() => project.json('run', request));
}

function timeToRender(rows) {
  const row = (_, n) => `| R${n} | **Ask** @mia about \`add\` and Array<string> in src/file_${n}.ts | Fixes #${n} |`;
  const text = `| ID | Description | Fix |\n|-|-|-|\n${Array.from({ length: rows }, row).join('\n')}`;
  return milliseconds(() => fitBody({ render: toMarkdown, limit: 1_000_000 }, { text, footer: '', whole: '' }));
}

export default async function measure() {
  try {
    return [
      {
        measure: 'a quick fix that posts to a tracker 2 s away, over one that does not',
        value: await ratio(
          () => timeOfSteps('--post'),
          () => timeOfSteps('--no-post'),
        ),
        unit: 'x',
        atMost: 1.1,
      },
      {
        measure: 'to the first gate from an issue, over from words',
        value: await ratio(
          () => timeToFirstGate('#42'),
          () => timeToFirstGate(REQUEST),
        ),
        unit: 'x',
      },
      {
        measure: 'rendering a comment of 800 KB, over one of 80 KB',
        value: await ratio(
          () => timeToRender(8000),
          () => timeToRender(800),
        ),
        unit: 'x',
        atMost: 15,
      },
    ];
  } finally {
    closeServers();
    await closeModels();
  }
}
