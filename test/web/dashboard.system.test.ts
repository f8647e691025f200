import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { inTerminal } from '../support/terminal.ts';
import {
  ADD_TEST,
  createScriptedProject,
  edit,
  FIX_CODE,
  IMPACT,
  NO_FINDINGS,
  QUICK_FIX,
  REQUEST,
  RUN,
  read,
  result,
  until,
  WRITTEN,
} from '../support/run.ts';
import * as track from '../track/samples.ts';
import { cableTo, faultsOf, serve, tabTo } from './browser.ts';
import { launchDashboard } from './dashboard.ts';
import { answersIn, button, heading, link, openPage, sees } from './pages.ts';
import { markupAimedAt } from './samples.ts';

const FINDING = {
  file: 'src/math.js',
  line: 1,
  impact: 'medium',
  description: 'Strings are joined.',
  fix: 'Use Number.',
};

const WITH_A_FINDING = {
  ...QUICK_FIX,
  review: result({ summary: 'One matter.', findings: [{ ...FINDING, impact: 'high' }] }),
  fix: [{ tools: [read('src/math.js')] }, { tools: [edit('src/math.js', 'a + b', 'b + a')] }, result(WRITTEN)],
};

/** A run at its Start Gate, and a page on that gate. */
async function atStartGate(tasks = QUICK_FIX, request = REQUEST) {
  const project = await createScriptedProject(tasks);
  const [{ id, gates }, dashboard] = await Promise.all([project.run(request), launchDashboard(project)]);
  return { project, dashboard, id, gateUrl: `${dashboard.url}#/runs/${id}/gates/${gates[0].key}` };
}

test('a run goes from start to finish by mouse, and every page on the way passes axe', async () => {
  const project = await createScriptedProject(WITH_A_FINDING);
  const page = await openPage((await launchDashboard(project)).url);
  const passesAxe = async (text) => {
    await sees(page, text);
    expect(await faultsOf(page), String(text)).toEqual([]);
  };
  await passesAxe('No runs yet');

  await link(page, 'Start a run').click();
  await button(page, 'Start run').click();
  await passesAxe('The request is empty.');
  await page.getByLabel('What should be built or fixed?').fill(REQUEST);
  await button(page, 'Start run').click();

  await link(page, 'Decide: Which areas').click();
  await page.getByRole('radio', { name: /^all:/i }).check();
  await passesAxe('Pick one');
  await button(page, 'Approve').click();
  await link(page, 'Decide: Start Gate').click();
  // Approve appears where Decide was, and may catch the second half of a double click.
  await button(page, 'Approve').dispatchEvent('click', { detail: 2 });
  await passesAxe('add() subtracts.');
  await button(page, 'Approve').click();

  await link(page, 'Decide: Review').waitFor();
  await link(page, 'Inbox').click();
  await passesAxe('1 high');
  expect(await page.title()).toMatch(/^\(1\)/);
  await link(page, REQUEST).click();
  const evidence = page.getByRole('region', { name: 'Evidence' });
  expect(await evidence.innerText()).toMatch(
    /AC-1 add\(2, 3\) is 5\s+fails before\s+passes after\s+.*adds two numbers/,
  );
  const file = page.getByRole('group', { name: 'src/math.js' });
  expect(await file.locator('.line.added + .note').innerText()).toContain(FINDING.description);

  await file.getByRole('button', { name: /Comment on added line 1/ }).click();
  await page.getByLabel('Your comment on src/math.js:1', { exact: true }).fill('Put b first.\nskip review');
  await page.reload();
  await passesAxe('Sent when you request changes.');
  await button(page, 'Request changes').click();

  await link(page, 'Decide: Review').click();
  await sees(page, 'You asked:');
  expect(project.briefs('fix').at(-1)).toMatch(
    /At src\/math\.js:1, `export const add.*`:\n> Put b first\.\n> skip review/,
  );
  expect(await page.getByLabel(/^Your comment/).count()).toBe(0);
  await page.getByRole('radio', { name: 'Defer' }).check();
  await button(page, 'Approve').click();
  await passesAxe('Merge into main');

  expect(await project.json('status', RUN)).toMatchObject({ state: 'done', outcome: { result: 'verified' } });
  expect(answersIn(project).map(({ gate, choice, via }) => `${gate} ${choice} ${via}`)).toEqual([
    'areas approve dashboard',
    'start approve dashboard',
    'review changes dashboard',
    'review approve dashboard',
  ]);
  expect(project.artifact('04-review.md')).toMatch(/Strings are joined.*\| Defer \|/);

  const further = {
    Diff: 'b + a',
    Documents: 'Work Breakdown',
    Log: 'done: verified',
    Runs: '1 run',
    Usage: 'Cost by day',
  };
  for (const [name, text] of Object.entries(further)) {
    await page.getByRole('link', { name, exact: true }).click();
    await passesAxe(text);
  }
  await page.goto(page.url().replace(/#.*/, '#/runs/another'));
  await passesAxe('There is no run "another".');
});

test('a run goes from start to finish by keyboard alone', async () => {
  const project = await createScriptedProject(WITH_A_FINDING);
  const page = await openPage((await launchDashboard(project)).url);
  const press = async (target, ...keys) => {
    await tabTo(page, target);
    for (const key of keys) await page.keyboard.press(key);
  };

  await press(link(page, 'New run'), 'Enter');
  await heading(page, 'New run').waitFor();
  await page.keyboard.type(REQUEST);
  await press(page.getByRole('checkbox'), 'Space');
  await press(button(page, 'Start run'), 'Enter');

  await press(link(page, 'Decide: Review'), 'Enter');
  const file = page.getByRole('group', { name: 'test/add.test.js' });
  await press(file.getByRole('button', { name: 'Comment on added line 1', exact: true }), 'ArrowDown', 'Enter');
  await page.getByLabel(/^Your comment/).waitFor();
  await page.keyboard.type('Swap the operands.');
  await page.keyboard.press('Escape');
  await press(button(page, 'Back to your decision'), 'Enter');
  await press(button(page, 'Request changes'), 'Enter');

  await press(link(page, 'Decide: Review'), 'Enter');
  await press(page.getByRole('radio', { name: 'Mitigate now' }), 'ArrowLeft');
  await press(button(page, 'Approve'), 'Space');
  await sees(page, 'Merge into main');
  expect(answersIn(project)).toMatchObject([
    { choice: 'changes', text: expect.stringMatching(/^At test\/add\.test\.js:2, .*\n> Swap the operands\.$/) },
    { choice: 'approve', dispositions: { I1: 'accept' } },
  ]);
});

test('of two tabs that answer at once, one is taken and the other is told', async () => {
  const { project, gateUrl } = await atStartGate({ ...QUICK_FIX, implement: { hang: true } });
  const first = await openPage(gateUrl);
  const tabs = [first, await openPage(gateUrl, {}, first.context())];
  const held = [];
  await first
    .context()
    .route('**/gates/*', (route) => (route.request().method() === 'POST' ? held.push(route) : route.continue()));
  for (const tab of tabs) await button(tab, 'Approve').click();
  await until(() => held.length === 2);
  await Promise.all(held.map((route) => route.continue()));

  const endOf = async (tab) => {
    await heading(tab, REQUEST).or(tab.getByText('Your answer was not taken.')).waitFor();
    if (await heading(tab, REQUEST).isVisible()) return 'taken';
    await sees(tab, 'Approved by Test User, from the dashboard.');
    return 'told';
  };
  expect(new Set(await Promise.all(tabs.map(endOf)))).toEqual(new Set(['taken', 'told']));
  expect(answersIn(project)).toHaveLength(1);
});

test('an answer to a gate whose artifact was edited meanwhile is refused, and the edit is shown', async () => {
  const { project, gateUrl } = await atStartGate();
  const page = await openPage(gateUrl);
  await page.getByLabel('Changes', { exact: true }).fill('A thought to keep');
  project.write({
    [`.kairos/${RUN}/00b-impact.md`]: `${project.artifact('00b-impact.md')}\n## Mine\n\nMind the floats.\n`,
  });

  await button(page, 'Approve').click();
  await sees(page, 'This gate changed while you were reading it.');
  await sees(page, 'Mind the floats.');
  expect(await page.getByLabel('Changes', { exact: true }).inputValue()).toBe('A thought to keep');
  expect(answersIn(project)).toEqual([]);

  await button(page, 'Approve').click();
  await heading(page, REQUEST).waitFor();
  expect((await until(() => answersIn(project)[0])).edits['00b-impact.md']).toContain('Mind the floats.');
});

test('a dropped connection is said, loses nothing, and lets no stale answer through', async () => {
  const { project, dashboard, gateUrl } = await atStartGate();
  const cable = await cableTo(dashboard.url);
  const page = await openPage(gateUrl, { proxy: cable.proxy });
  const inbox = await openPage(dashboard.url, {}, page.context());
  await Promise.all([sees(inbox, 'Start Gate'), page.getByLabel('Changes', { exact: true }).fill('Mind the floats')]);

  cable.cut();
  await Promise.all([sees(page, 'Connection lost.'), sees(inbox, 'Connection lost.')]);
  await button(page, 'Request changes').click();
  await sees(page, 'Kairos could not be reached.');
  expect(await faultsOf(page)).toEqual([]);

  // The run moves on unseen, and then requests get through again, though no news does.
  await project.json('changes', 'add security-reviewer');
  cable.cut(/events/);
  await button(page, 'Approve').click();
  await sees(page, 'Your answer was not taken.');
  await sees(page, 'Applied: add security-reviewer');
  expect(await page.getByLabel('Changes', { exact: true }).inputValue()).toBe('Mind the floats');
  expect(answersIn(project)).toMatchObject([{ via: 'command' }]);

  await project.json('stop');
  await page.close();
  cable.mend();
  await sees(inbox, 'Nothing waits for you');
  expect(await inbox.getByText('Connection lost.').count()).toBe(0);
});

test('an answer here moves a run that waits in a terminal', async () => {
  const project = await createScriptedProject(QUICK_FIX);
  project.write({ '.kairos/.gitignore-prompted': '' });
  const page = await openPage((await launchDashboard(project)).url);
  const terminal = inTerminal(project, ['run', REQUEST, '--areas', 'all']);
  await terminal.shows(/Start Gate/);
  await link(page, 'Start Gate').click();
  await button(page, 'Approve').click();

  await link(page, 'Decide: Review').click();
  await terminal.shows(/── Review ──[^]*\n>/);
  await heading(page, 'Review').waitFor();
  terminal.type('a');
  await sees(page, 'Approved by Test User, from the terminal.');
  await terminal.shows(/Verified[^]*exit 0/);
  expect(project.journal().filter(({ type }) => type === 'resumed')).toHaveLength(1);
});

test('a working agent is watched, told, stopped and resumed, and closing the dashboard loses nothing', async () => {
  const reading = { text: 'Looking at add.', tools: [read('src/math.js')] };
  const implement = ({ call }) => (call < 2 ? [reading, { hang: true }] : QUICK_FIX.implement);
  const { project, dashboard, gateUrl } = await atStartGate({ ...QUICK_FIX, implement });
  const page = await openPage(gateUrl);
  await button(page, 'Approve').click();
  const now = page.getByRole('region', { name: 'Working now' });
  await sees(now, 'src/math.js');
  expect(await now.innerText()).toMatch(/Implementer.*says\s+Looking at add\./s);
  await page.getByLabel('Tell the agents').fill('Keep it an arrow function');
  await button(page, 'Tell').click();
  await sees(page, 'You said: Keep it an arrow function');
  expect(await faultsOf(page)).toEqual([]);

  await button(page, 'Stop').click();
  await sees(page, 'This run was stopped.');
  // Resume appears where Stop was, and may catch the second half of a double click.
  await button(page, 'Resume').dispatchEvent('click', { detail: 2 });
  expect((await project.json('status', RUN)).state).toBe('stopped');
  await button(page, 'Resume').click();
  await until(() => project.briefs('implement').length === 2);
  expect(project.briefs('implement')[1]).toContain('Keep it an arrow function');

  expect((await dashboard.close()).code).toBe(0);
  await sees(page, 'Connection lost.');
  expect((await project.json('status', RUN)).state).toBe('interrupted');
  await launchDashboard(project, ['--no-open', '--port', new URL(dashboard.url).port]);
  await sees(page, 'This dashboard was closed.');
  expect((await project.json('resume', '--unattended')).state).toBe('done');
});

test("a proof's finding stands beside its line, and its waiver needs a reason", async () => {
  const skipped = edit('test/zero.test.js', "test('adding", "test.skip('adding");
  const reading = { tools: [read('src/math.js'), read('test/zero.test.js')] };
  const implement = [reading, { tools: [FIX_CODE, ADD_TEST, skipped] }, result(WRITTEN)];
  const { project, gateUrl } = await atStartGate({ ...QUICK_FIX, implement, fix: result(WRITTEN) });
  const page = await openPage(gateUrl);
  await button(page, 'Approve').click();
  await link(page, 'Decide: The work is not proven').click();
  await page.locator('.line:has-text("test.skip") + .note').waitFor();

  await button(page, 'Waive and approve').click();
  await sees(page, 'A waiver needs a reason.');
  expect(await faultsOf(page)).toEqual([]);
  await page.getByLabel('Why is this acceptable?').fill('It is for the next change.');
  await button(page, 'Waive and approve').click();
  await link(page, 'Decide').waitFor();
  expect(answersIn(project).at(-1)).toMatchObject({ gate: 'proof', text: 'It is for the next change.' });
});

test('markup in a request, an artifact or a diff is shown as text, and loads nothing', async () => {
  const asked = [];
  const { origin } = await serve(({ url }, response) => response.end(void asked.push(url)));
  const markup = markupAimedAt(origin);
  const risks = [{ description: markup, impact: 'high', fix: markup }];
  const impact = result({ ...IMPACT, summary: markup, reusable: markup.replaceAll('> ', '>\n\n'), risks });
  const code = edit('src/math.js', 'a - b;', `a + b; // \u202e ${markup}`);
  const implement = [QUICK_FIX.implement[0], { tools: [code, ADD_TEST] }, result(WRITTEN)];
  const tasks = { impact, implement, review: NO_FINDINGS };
  const { project, dashboard, id, gateUrl } = await atStartGate(tasks, '<b>Fix</b> add <img src=x>');

  async function showsAsText(page) {
    await sees(page, `<script>document.title = 'ran'</script>`);
    expect(
      await page.locator('main').locator('script, img, iframe, link, style, meta, a:not([href^="#/"])').count(),
    ).toBe(0);
    expect(await page.title()).not.toBe('ran');
    expect(await faultsOf(page)).toEqual([]);
  }
  const page = await openPage(gateUrl);
  await showsAsText(page);
  await sees(page, '<b>Fix</b> add <img src=x>');
  await showsAsText(await openPage(pathToFileURL((await project.json('view', '00b-impact.md')).path).href));

  await button(page, 'Approve').click();
  await link(page, 'Decide').waitFor();
  await page.goto(`${dashboard.url}#/runs/${id}/diff`);
  await showsAsText(page);
  await sees(page, '‹U+202E›');
  expect(asked).toEqual([]);
});

test("a track's signal chain names each criterion's tests, and shows what a signal rests on", async () => {
  const project = await createScriptedProject(track.smoothTrack(), track.TYPESCRIPT.files);
  let run = await project.json('track', track.REQUEST);
  while (run.state === 'waiting') run = await project.json('approve');
  const page = await openPage(`${(await launchDashboard(project)).url}#/runs/${run.id}`);
  await sees(page, 'Timeline');
  expect(await faultsOf(page)).toEqual([]);

  await link(page, 'Signals').click();
  const column = (name) => page.getByRole('listitem').filter({ has: page.getByRole('heading', { name }) });
  await column('Tests')
    .getByRole('button', { name: /^blue AC-0?1 .*\.test\.ts: /i })
    .click();
  await sees(page, 'signals are tied to');
  expect(await column('Spec').locator('.lit').allInnerTexts()).toEqual([expect.stringMatching(/AC-0?1/)]);
  expect(await column('ADR').locator('.lit').count()).toBe(2);
  expect(await faultsOf(page)).toEqual([]);
});
