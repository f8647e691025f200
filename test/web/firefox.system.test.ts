import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { needApt, needNpm } from '../support/programs.ts';
import { cleanEnv, scratch } from '../support/project.ts';
import { createScriptedProject, edit, QUICK_FIX, REQUEST, RUN, read, result, until, WRITTEN } from '../support/run.ts';
import { closeDashboards, launchDashboard } from './dashboard.ts';

/** Playwright needs a command that Debian's Firefox lacks (emulation.setMediaFeaturesOverride), and Puppeteer doesn't. */
async function launchFirefox() {
  needApt('which firefox-esr', 'firefox-esr');
  const puppeteer = createRequire(import.meta.url)(
    join(needNpm('puppeteer-24.43.1', 'puppeteer-core@24.43.1'), 'puppeteer-core'),
  );
  const browser = await puppeteer.launch({
    browser: 'firefox',
    executablePath: execFileSync('which', ['firefox-esr'], { encoding: 'utf8' }).trim(),
    env: cleanEnv(scratch()),
    // With no names to look up, Firefox reaches nothing but the dashboard.
    extraPrefsFirefox: { 'network.dns.disabled': true },
    timeout: 120_000,
  });
  onTestFinished(() => Promise.all([browser.close(), closeDashboards()]));
  return browser;
}

test('in Firefox, a run is started, commented on, compared with the last look and merged', async () => {
  const finding = { file: 'src/math.js', line: 1, impact: 'high', description: 'price*qty*rate', fix: 'Swap them.' };
  const review = result({ summary: 'One matter.', findings: [finding] });
  const swap = [{ tools: [read('src/math.js')] }, { tools: [edit('src/math.js', 'a + b', 'b + a')] }, result(WRITTEN)];
  const fix = ({ brief }) => (brief.includes('Swap the operands') ? swap : result(WRITTEN));
  const project = await createScriptedProject({ ...QUICK_FIX, review, fix });
  const [dashboard, browser] = await Promise.all([launchDashboard(project), launchFirefox()]);
  const page = await browser.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.setDefaultTimeout(120_000);
  await page.setViewport({ width: 1280, height: 900 });
  const sees = (text) => page.waitForFunction((wanted) => document.body.innerText.includes(wanted), {}, text);
  const press = (name) =>
    page.locator(`::-p-xpath((//button|//a)[normalize-space()="${name}"][not(@aria-busy="true")])`).click();
  const type = async (selector, text) => (await page.waitForSelector(selector)).type(text);

  await page.goto(`${dashboard.url}#/new`);
  await type('textarea', REQUEST);
  await page.click('input[type=checkbox]');
  await press('Start run');
  await press('Decide');
  await page.waitForSelector('.line.added [data-syntax="keyword"]');
  expect(await page.$eval('.diff .note', ({ innerText }) => innerText)).toContain('price*qty*rate');

  await page.locator('[aria-label="src/math.js"] .line.added button.numbers').click();
  await type('.comment textarea', 'Swap the operands');
  await page.reload();
  await page.waitForFunction(() => document.querySelector('.comment textarea')?.value === 'Swap the operands');
  await page.setViewport({ width: 360, height: 700 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  await page.setViewport({ width: 1280, height: 900 });
  await press('Request changes');
  await until(() => project.briefs('fix').some((brief) => brief.includes('Swap the operands')));

  await press('Decide');
  await press('Since I last looked');
  await sees('1 file');
  await page.locator('::-p-xpath(//label[normalize-space()="Accept"])').click();
  await press('Approve');
  await press('Merge into main');
  await press('Yes, merge');
  await sees('Merged into main.');
  expect(project.read('src/math.js')).toContain('b + a');

  await press('Usage');
  await sees('Cost by day');
  await page.goto(`${dashboard.url}#/runs/${RUN}/documents`);
  await page.waitForSelector('.paper');
  expect(errors).toEqual([]);
});
