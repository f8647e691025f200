import { expect, test } from 'vitest';
import {
  ADD_TEST,
  blocked,
  createScriptedProject,
  edit,
  IMPACT,
  QUICK_FIX,
  REQUEST,
  RUN,
  read,
  result,
  until,
  WRITTEN,
} from '../support/run.ts';
import { edited, finishedTrack } from '../track/committed.ts';
import * as track from '../track/samples.ts';
import { github } from '../trackers/fakes/github.ts';
import { asColleague, projectOn } from '../trackers/runs.ts';
import { faultsOf } from './browser.ts';
import { launchDashboard } from './dashboard.ts';
import { answersIn, button, link, openPage, sees } from './pages.ts';

const gateUrl = ({ url }, { id, gates }) => `${url}#/runs/${id}/gates/${gates[0].key}`;
const LONG_PATH = `src/main/java/com/example/${'deeply/nested/'.repeat(8)}Sum.java`;
const AS_WRITTEN = String.raw`/^\d+\.\d+$/ and price*qty*rate || arr[i](x)`;

test('a finished run is revised, sent as a pull request and merged, all on its page', async () => {
  const { project, fake } = await projectOn(github, { tasks: { ask: result({ answer: 'It adds them.' }) } });
  await project.run(`${REQUEST}\n\nMind the negative numbers.`, '--unattended');
  const page = await openPage(`${(await launchDashboard(project)).url}#/runs/${RUN}/diff`);
  await page.locator('.line.added [data-syntax="keyword"]').first().waitFor();
  await link(page, 'Overview').click();
  await page.getByText('The whole request').click();
  await sees(page, 'Mind the negative numbers.');

  await page.getByLabel('Your question').fill('What does add do?');
  await button(page, 'Ask').click();
  await sees(page, 'It adds them.');

  await page.getByLabel('What should be revised?').fill('Document it');
  await page.reload();
  await button(page, 'Revise').click();
  await until(() => project.briefs('fix').length > 0);
  // The diff stays open while the revision's commits arrive, and none of them counts as the last look.
  await link(page, 'Diff').click();
  await until(async () => {
    const { state, gates } = await project.json('status', RUN);
    if (gates.length > 0) await project.json('approve');
    return state === 'done';
  });
  expect(project.briefs('fix')[0]).toContain('Document it');
  await button(page, 'Since I last looked').click();
  await sees(page, '1 file');
  expect(await page.locator('.line.added').allInnerTexts()).toEqual([expect.stringContaining('/** The sum. */')]);
  expect(await faultsOf(page)).toEqual([]);

  asColleague(project, fake.bare, 'main', { 'NOTES.md': 'Mine\n' });
  await link(page, 'Overview').click();
  await button(page, 'Open a pull request').click();
  await button(page, 'Yes, push').click();
  await sees(page, 'main has moved on by 1 commit.');
  expect(fake.pulls).toEqual([]);
  await button(page, 'No').click();
  await link(page, 'See the pull request').waitFor();
  expect(fake.pulls).toHaveLength(1);

  await button(page, 'Merge into main').click();
  expect(await faultsOf(page)).toEqual([]);
  await button(page, 'Yes, merge').click();
  await sees(page, 'Merged into main.');
  expect(project.read('src/math.js')).toContain('The sum.');
  await page.getByRole('button', { name: 'Merge into main' }).waitFor({ state: 'detached' });
  expect((await project.kairos('status', RUN)).stdout).not.toContain('kairos merge');
});

test('words outlast a gate that is answered elsewhere, and a comment follows its line', async () => {
  const finding = {
    file: 'src/math.js',
    line: 1,
    impact: 'high',
    description: AS_WRITTEN,
    fix: `See ${LONG_PATH} \u202e`,
  };
  const review = result({ summary: 'One matter.', findings: [finding] });
  const fix = [
    { tools: [read('src/math.js')] },
    { tools: [edit('src/math.js', 'export', '// Sums.\n\nexport')] },
    result(WRITTEN),
  ];
  const project = await createScriptedProject({ ...QUICK_FIX, review, fix });
  const [run, dashboard] = await Promise.all([project.run(REQUEST, '--unattended'), launchDashboard(project)]);
  const page = await openPage(gateUrl(dashboard, run));
  await page.locator('.fold > summary').first().click();
  await sees(page.getByRole('table'), AS_WRITTEN);
  await sees(page, '‹U+202E›');
  expect((await page.getByRole('cell', { name: AS_WRITTEN }).boundingBox()).width).toBeGreaterThan(120);

  await page
    .getByRole('group', { name: 'src/math.js' })
    .getByRole('button', { name: /Comment on added line 3/ })
    .click();
  await page.getByLabel('Your comment on src/math.js:3', { exact: true }).fill('Name them well');
  await page.getByLabel('Changes', { exact: true }).fill('Mind NaN');
  await page.getByRole('radio', { name: 'Defer' }).check();
  await project.json('changes', 'Add a comment');
  await sees(page.getByRole('group', { name: 'Not sent' }), 'Mind NaN');
  await page.reload();
  await sees(page.getByRole('group', { name: 'Not sent' }), 'Name them well');

  await link(page, 'Next gate').click();
  expect(await page.getByLabel('Your comment on src/math.js:5', { exact: true }).inputValue()).toBe('Name them well');
  expect(await page.getByLabel('Changes', { exact: true }).inputValue()).toBe('Mind NaN');
  expect(await page.getByRole('radio', { name: 'Defer' }).isChecked()).toBe(true);

  // The request arrives, and its response is lost.
  await page.evaluate(`{
    const real = fetch;
    window.fetch = (url, init) => real(url, init).then((response) => init ? Promise.reject(new TypeError()) : response);
  }`);
  await button(page, 'Request changes').click();
  await sees(page, 'Changes were requested by Test User, from the dashboard.');
  await page.getByRole('group', { name: 'Not sent' }).waitFor({ state: 'hidden' });
  expect(answersIn(project).at(-1)).toMatchObject({
    text: expect.stringContaining('At src/math.js:5'),
    dispositions: expect.toSatisfy((picks) => Object.values(picks).includes('defer')),
  });
  await link(page, 'Next gate').click();
  expect(await page.getByLabel('Changes', { exact: true }).inputValue()).toBe('');
});

test('a run that waits for a limit is found by its reason, tried again at once, and sent back', async () => {
  const limited = { status: 429, retryAfter: 7200, message: 'Slow down' };
  let isLimited = true;
  const project = await createScriptedProject({ ...QUICK_FIX, impact: () => (isLimited ? limited : result(IMPACT)) });
  const dashboard = await launchDashboard(project);
  await dashboard.api('runs', { request: REQUEST, unattended: true });
  const page = await openPage(`${dashboard.url}#/runs/${RUN}`);
  await sees(page, 'Waiting for a limit until');
  expect((await dashboard.api('runs?q=429')).body.total).toBe(1);
  expect((await dashboard.api('usage?days=all')).body).toMatchObject({ byModel: [], total: { calls: 1 } });
  await button(page, 'Stop').click();
  await sees(page, 'This run was stopped.');
  expect(await page.getByText('Waiting for a limit').count()).toBe(0);
  await button(page, 'Resume').click();
  await sees(page, 'Waiting for a limit until');

  isLimited = false;
  await button(page, 'Resume').click();
  await sees(page, 'Merge into main');
  await page.getByLabel('Phase to go back to').selectOption('review');
  await button(page, 'Go back').click();
  await until(() => project.briefs('review').length === 2);
});

test('a failed check says what its button does and where to fix it, and a bad cap is refused', async () => {
  const implement = [QUICK_FIX.implement[0], { tools: [QUICK_FIX.implement[1].tools[1]] }, result(WRITTEN)];
  const project = await createScriptedProject({ ...QUICK_FIX, implement, fix: result(WRITTEN) });
  const [run, dashboard] = await Promise.all([
    project.run(REQUEST, '--unattended', '--budget', '0.0001'),
    launchDashboard(project),
  ]);
  const page = await openPage(gateUrl(dashboard, run));
  for (const typed of ['lots', '0.00001']) {
    await page.getByLabel('Another cap, in dollars').fill(typed);
    await button(page, 'Set the cap').click();
    await sees(page, 'The new cap must be an amount in dollars');
  }
  await page.getByLabel('Another cap, in dollars').fill('$5');
  await button(page, 'Set the cap').click();
  await link(page, 'Decide: The work is not proven').click();
  await button(page, 'Check again').waitFor();
  await sees(page, (await project.json('status', RUN)).worktree);
});

test('a gap stands beside its line, and on a phone no header covers the line that has the focus', async () => {
  const code = edit('src/math.js', 'a - b;', '{\n  if (a > 100) return 0;\n  return a + b;\n};');
  const implement = [QUICK_FIX.implement[0], { tools: [code, ADD_TEST] }, result(WRITTEN)];
  const project = await createScriptedProject({ ...QUICK_FIX, implement, 'close-gaps': blocked({ reason: 'No.' }) });
  project.write({ '.git/kairos/config': 'gap-time: 2m\n' });
  await project.run();
  const [run, dashboard] = await Promise.all([project.json('approve'), launchDashboard(project)]);
  const page = await openPage(gateUrl(dashboard, run), { viewport: { width: 360, height: 400 } });
  await sees(page.locator('.line:has-text("a > 100") + .note'), 'Not pinned by a test');

  const lines = page.getByRole('group', { name: 'test/add.test.js' }).locator('button.numbers');
  await lines.last().focus();
  for (let left = await lines.count(); left > 1; left--) {
    await page.keyboard.press('ArrowUp');
    const isInSight = await page.evaluate(() => {
      const { x, y } = document.activeElement.getBoundingClientRect();
      return document.elementFromPoint(x + 5, y + 5) === document.activeElement;
    });
    expect(isInSight).toBe(true);
  }
});

const isSaved = () => !Object.keys(localStorage).some((key) => key.startsWith('unsaved:'));

test('picks hold when an answered question has the agent run again, and drafts outlast a new launch', async () => {
  const risks = ['It rounds', 'It overflows'].map((description) => ({ description, impact: 'high' }));
  const impact = ({ call }) => result({ ...IMPACT, risks, questions: call === 0 ? ['Which unit?'] : [] });
  const project = await createScriptedProject({ ...QUICK_FIX, impact });
  const [run, first] = await Promise.all([project.run(), launchDashboard(project)]);
  const page = await openPage(gateUrl(first, run));
  const pick = (id, name) =>
    page.getByRole('radiogroup', { name: `Disposition of ${id}` }).getByRole('radio', { name });
  await page.getByLabel('Which unit?').fill('Cents');
  await pick('R1', 'Defer').check();
  await pick('R2', 'Accept').check();

  await page.waitForFunction(isSaved);
  await first.close();
  await page.goto(gateUrl(await launchDashboard(project), run));
  expect(await page.getByLabel('Which unit?').inputValue()).toBe('Cents');
  await button(page, 'Approve').click();
  await until(
    async () => project.briefs('impact').length === 2 && (await project.json('status', RUN)).state === 'waiting',
  );
  await page.goto(page.url().replace(/#.*/, `#/runs/${RUN}/gates/${(await project.json('status', RUN)).gates[0].key}`));
  expect([await pick('R1', 'Defer').isChecked(), await pick('R2', 'Accept').isChecked()]).toEqual([true, true]);
});

test('what is typed while the dashboard is closed is newer than what it saved', async () => {
  const project = await createScriptedProject(QUICK_FIX);
  const first = await launchDashboard(project);
  const page = await openPage(`${first.url}#/new`);
  const request = page.getByRole('textbox').first();
  await request.fill('Fix');
  await page.waitForFunction(isSaved);
  await first.close();
  await request.fill('Fix add');
  await page.goto(`${(await launchDashboard(project, ['--no-open', '--port', new URL(first.url).port])).url}#/new`);
  expect(await request.inputValue()).toBe('Fix add');
  await page.waitForFunction(isSaved);
  await page.goto(`${(await launchDashboard(project)).url}#/new`);
  expect(await request.inputValue()).toBe('Fix add');
});

test('the Verified banner names a critical finding that was deferred, and the Diff tab keeps its gaps', async () => {
  const finding = { file: 'src/math.js', line: 1, impact: 'critical', description: 'It overflows', fix: 'Clamp it.' };
  const code = edit('src/math.js', 'a - b;', '{\n  if (a > 100) return 0;\n  return a + b;\n};');
  const project = await createScriptedProject({
    ...QUICK_FIX,
    implement: [QUICK_FIX.implement[0], { tools: [code, ADD_TEST] }, result(WRITTEN)],
    'close-gaps': blocked({ reason: 'No.' }),
    review: result({ summary: 'One matter.', findings: [finding, { ...finding, line: 3 }] }),
    fix: result(WRITTEN),
  });
  project.write({ '.git/kairos/config': 'gap-time: 2m\n' });
  const [run, dashboard] = await Promise.all([project.run(REQUEST, '--unattended'), launchDashboard(project)]);
  const page = await openPage(gateUrl(dashboard, run));
  const defer = page.getByRole('radio', { name: 'Defer' });
  await defer.first().check();
  // Findings with the same words are still picked one by one.
  expect(await defer.nth(1).isChecked()).toBe(false);
  await defer.nth(1).check();
  await button(page, 'Approve').click();
  await sees(page.locator('.callout', { hasText: 'Verified' }), /critical.*It overflows/);
  await link(page, 'Diff').click();
  await sees(page.locator('.line:has-text("a > 100") + .note'), 'Not pinned by a test');
});

test("a track's red test signal names its test, and the overview does not call it proven", async () => {
  const judge = track.judging(({ id }) => (id === 'AC-01' ? { quote: 'not in the test' } : undefined));
  const built = Object.entries(await finishedTrack()).filter(([path]) => !/total\.|show\.|bindings/.test(path));
  const unjudged = edited(Object.fromEntries(built), 'verdicts.json', (file) => {
    file.verdicts = file.verdicts.filter(({ link }) => link !== 'tests');
  });
  const planned = edited(unjudged, 'impl-plan.json', ({ tasks }) => tasks.forEach((task) => (task.status = 'todo')));
  const project = await createScriptedProject({ ...track.smoothTrack(), judge }, planned);
  const [run, { url }] = await Promise.all([
    project.json('track', 'implement', '--unattended'),
    launchDashboard(project),
  ]);
  const page = await openPage(`${url}#/runs/${run.id}`);
  const criterion = (id) => page.locator('.evidence', { hasText: id });
  await sees(criterion('AC-01'), 'its quotation does not occur');
  expect(await criterion('AC-01').innerText()).not.toContain('Proven');
  await link(page, /^Signals$/).click();
  await page.getByRole('button', { name: /^red AC-01 .*\.test\.ts: /i }).waitFor();
});
