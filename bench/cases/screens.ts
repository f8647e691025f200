import { choose, closeEditors, openEditor } from '../../test/editor/client.ts';
import { WHOLE_PIPELINE } from '../../test/support/pipeline.ts';
import {
  ADD_TEST,
  blocked,
  createScriptedProject,
  FIX_CODE,
  IMPACT,
  QUICK_FIX,
  REQUEST,
  RUN,
  result,
  shell,
  WRITTEN,
} from '../../test/support/run.ts';
import { launchChromium } from '../../test/web/browser.ts';
import { closeDashboards, launchDashboard } from '../../test/web/dashboard.ts';
import { median, milliseconds } from '../timing.ts';

const REPEATS = 3;
const LINES_A_FILE = 100;

/** A finished run that added this many lines with gaps, and a commit from which a tenth of them differ. */
async function finishedRun(browser, lines) {
  const rule = 'export const rule& = (a) => (a > & ? { name: "rule &", weight: a * 2 } : null);';
  const add = `seq ${lines} | sed 's/.*/${rule}/' | split -l ${LINES_A_FILE} -d - src/rules && for f in src/rules*; do mv $f $f.js; done`;
  const project = await createScriptedProject({
    ...WHOLE_PIPELINE,
    impact: result({ ...IMPACT, files: [{ path: 'src/', kind: 'code', change: 'Add rules' }] }),
    implement: [QUICK_FIX.implement[0], { tools: [FIX_CODE, ADD_TEST, shell(add)] }, result(WRITTEN)],
    review: result({ summary: 'Sound.', findings: [], checked: 'The weight of a rule.\n\n'.repeat(lines / 10) }),
    'close-gaps': blocked({ reason: 'No.' }),
  });
  project.write({ '.git/kairos/config': 'gap-time: 5s\n' });
  let run = await project.run(`${REQUEST}\n\n## KAIROS Pipeline\nSize: XS`, '--unattended');
  if (run.state === 'waiting') run = await project.json('approve', '--unattended');
  if (run.state !== 'done') throw new Error(`The run did not finish: ${run.error ?? JSON.stringify(run.gates)}`);

  project.git('switch', '--quiet', '--detach', run.branch);
  for (const path of project.git('ls-files', 'src/rules*').split('\n'))
    project.write({ [path]: project.read(path).replace(/^(export const rule\d*0 .*)a \* 2/gm, '$1a + a') });
  project.git('commit', '--all', '--message=Earlier');
  const looked = JSON.stringify({ seen: project.git('rev-parse', 'HEAD') });
  project.git('switch', '--quiet', 'main');

  const dashboard = await launchDashboard(project);
  await dashboard.api('drafts', { name: `looked/${RUN}`, text: looked });
  const page = await browser.newPage();
  const editor = await openEditor(project, { person: choose('Yes') });
  return { project, dashboard, page, editor, lines, base: project.git('rev-parse', 'HEAD') };
}

/** Waits until the page has drawn a frame in which this many lines are added. */
const drawn = (page, least, most) =>
  page.waitForFunction(
    ([from, to]) => {
      const { length } = document.querySelectorAll('.line.added');
      return (
        length >= from &&
        length <= to &&
        new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 0, true)))
      );
    },
    [least, most],
    { polling: 'raf' },
  );

async function timeMerge({ project, base }, merge) {
  const time = await milliseconds(merge);
  if (project.git('rev-parse', 'HEAD') === base) throw new Error('Nothing was merged.');
  project.git('reset', '--hard', base);
  return time;
}

/** Each gives its own time. They run in this order, since the second needs the page that the first leaves. */
const ACTIONS = {
  async 'dashboard: the diff, with colours and gaps'({ page, dashboard, lines }) {
    await page.goto('about:blank');
    const time = await milliseconds(() =>
      page.goto(`${dashboard.url}#/runs/${RUN}/diff`).then(() => drawn(page, lines, 2 * lines)),
    );
    await page.locator('.diff:has([data-syntax]) .note').first().waitFor({ state: 'attached' });
    return time;
  },
  'dashboard: since I last looked': ({ page, lines }) =>
    milliseconds(async () => {
      await page.locator('.diff .segments button:last-child').dispatchEvent('click');
      await drawn(page, lines / 10, lines / 10);
    }),
  'dashboard: read the review': ({ page, dashboard }) =>
    milliseconds(async () => {
      await page.goto(`${dashboard.url}#/runs/${RUN}/documents/04-review.md`);
      await page.waitForFunction(() => document.querySelector('.paper'), null, { polling: 'raf' });
    }),
  'dashboard: merge': (run) => timeMerge(run, () => run.dashboard.api(`runs/${RUN}/merge`, { into: 'main' })),
  'editor: diff': ({ editor }) => milliseconds(() => editor.call('show', { what: 'diff' })),
  'editor: read the review': ({ editor }) =>
    milliseconds(() => editor.call('show', { what: 'read', name: '04-review.md' })),
  'editor: merge': (run) => timeMerge(run, () => run.editor.call('start', { command: 'merge' })),
};

export default async function screens() {
  const browser = await launchChromium();
  try {
    const runs = [await finishedRun(browser, 300), await finishedRun(browser, 3000)];
    const times = Object.fromEntries(Object.keys(ACTIONS).map((name) => [name, [[], []]]));
    for (let turn = 0; turn < REPEATS; turn++)
      for (const [name, action] of Object.entries(ACTIONS))
        for (const [index, run] of runs.entries()) times[name][index].push(await action(run));
    return Object.entries(times).flatMap(([name, [small, large]]) => [
      { measure: `${name}, 300 lines`, value: median(small), unit: 'ms' },
      { measure: '  3,000 lines, against that', value: median(large) / median(small), unit: 'x', atMost: 10 },
    ]);
  } finally {
    await Promise.all([browser.close(), closeDashboards(), closeEditors()]);
  }
}
