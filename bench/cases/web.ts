import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { packageRoot } from '../../src/lib/paths.ts';
import {
  ADD_TEST,
  closeModels,
  createScriptedProject,
  NO_FINDINGS,
  QUICK_FIX,
  REQUEST,
  RUN,
  result,
  WRITTEN,
  write,
} from '../../test/support/run.ts';
import { launchChromium } from '../../test/web/browser.ts';
import { closeDashboards, copyRun, launchDashboard } from '../../test/web/dashboard.ts';
import { median, milliseconds, timesBareNode } from '../timing.ts';

const REPEATS = 7;
const DIFF_LINES = 5000;
const HOUR_MS = 3_600_000;

async function withRuns(count) {
  const project = await createScriptedProject(QUICK_FIX);
  await project.run(REQUEST, '--unattended');
  for (let number = 1; number < count; number++)
    copyRun(project, RUN, {
      id: `feature_copy-${number}`,
      title: `Request ${number} of many`,
      msAgo: number * HOUR_MS,
    });
  return { project, count, dashboard: await launchDashboard(project) };
}

/** From the address to a list that has answered a search for its oldest run. */
async function timeList(browser, { dashboard, count }) {
  const page = await browser.newPage();
  const shows = (test) => page.waitForFunction(test, null, { polling: 'raf' });
  const time = await milliseconds(async () => {
    await page.goto(`${dashboard.url}#/runs`);
    await shows(() => document.querySelectorAll('.runs li').length > 1);
    await page.getByLabel('Search runs').fill(`copy-${count - 1}`);
    await shows(() => document.querySelectorAll('.runs li').length === 1);
  });
  await page.close();
  return time;
}

async function measureLists(browser) {
  const [few, many] = [await withRuns(10), await withRuns(1000)];
  const turns = [];
  for (let turn = 0; turn < REPEATS; turn++) turns.push([await timeList(browser, few), await timeList(browser, many)]);
  const [short, long] = [0, 1].map((index) => median(turns.map((times) => times[index])));
  const view = await timesBareNode(() => few.project.kairos('view', '04-review.md', '--json'), REPEATS);
  return [
    { measure: 'the list of 10 runs, opened and searched', value: short, unit: 'ms' },
    { measure: 'the list of 1,000 runs, over that of 10', value: long / short, unit: 'x', atMost: 2 },
    {
      measure: 'usage over 1,000 runs, first read',
      value: await milliseconds(() => many.dashboard.api('usage?days=90')),
      unit: 'ms',
    },
    { measure: 'kairos view, over node -e 0', value: view, unit: 'x' },
  ];
}

/** Runs in the page: scrolls to the end a third of a window at a time, and gives the time of each frame. */
async function scrollToEnd() {
  const frames = [];
  while (scrollY + innerHeight < document.documentElement.scrollHeight - 1) {
    const start = performance.now();
    scrollBy(0, innerHeight / 3);
    await new Promise(requestAnimationFrame);
    frames.push(performance.now() - start);
  }
  return frames;
}

async function measureDiff(browser) {
  const line = (_, index) =>
    `export const entry${index} = { name: '${'word '.repeat(index % 24)}', weight: ${index} };`;
  const code = ['export const add = (a, b) => a + b;', ...Array.from({ length: DIFF_LINES }, line)].join('\n');
  const findings = [1, 2500, 4900].map((at) => ({
    file: 'src/math.js',
    line: at,
    impact: 'high',
    description: 'Wrong.',
    fix: 'Fix.',
  }));
  const project = await createScriptedProject({
    ...QUICK_FIX,
    implement: [QUICK_FIX.implement[0], { tools: [write('src/math.js', code), ADD_TEST] }, result(WRITTEN)],
    review: result({ summary: 'Long.', findings }),
    fix: result(WRITTEN),
    'test-verification': NO_FINDINGS,
  });
  const { gates } = await project.run(REQUEST, '--unattended');
  const { url } = await launchDashboard(project);
  const page = await browser.newPage();
  const drawn = () => page.waitForFunction((lines) => document.querySelectorAll('.line').length > lines, DIFF_LINES);
  const opening = await milliseconds(() => page.goto(`${url}#/runs/${RUN}/gates/${gates[0].key}`).then(drawn));
  const frames = await page.evaluate(scrollToEnd);

  // Once more under a trace, whose processor times leave out what a busy machine adds to a frame.
  await page.evaluate('scrollTo(0, 0)');
  await page.reload().then(drawn);
  await browser.startTracing(page, { categories: ['disabled-by-default-devtools.timeline'] });
  await page.evaluate(scrollToEnd);
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  const longestTask = traceEvents.reduce(
    (most, { name, tdur = 0 }) => (name === 'RunTask' ? Math.max(most, tdur) : most),
    0,
  );
  return [
    { measure: 'a gate with a 5,000-line diff, opened', value: opening, unit: 'ms' },
    { measure: 'scrolling that diff: the median frame', value: median(frames), unit: 'ms' },
    { measure: 'scrolling that diff: the longest frame', value: Math.max(...frames), unit: 'ms', atMost: 100 },
    {
      measure: 'scrolling that diff: the longest task, in processor time',
      value: longestTask / 1000,
      unit: 'ms',
      atMost: 50,
    },
  ];
}

export default async function web() {
  const script = gzipSync(readFileSync(join(packageRoot, 'dist/web/main.js'))).length / 1000;
  const browser = await launchChromium();
  try {
    return [
      { measure: "the dashboard's script, compressed", value: script, unit: 'KB', atMost: 100 },
      ...(await measureLists(browser)),
      ...(await measureDiff(browser)),
    ];
  } finally {
    await Promise.all([browser.close(), closeDashboards(), closeModels()]);
  }
}
