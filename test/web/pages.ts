import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { launchChromium } from './browser.ts';
import { closeDashboards } from './dashboard.ts';

// Importing this file gives a test file a browser.
let browser;
const pageErrors = [];

beforeAll(async () => {
  browser = await launchChromium();
});
afterEach(async () => {
  await Promise.all([closeDashboards(), ...browser.contexts().map((context) => context.close())]);
  expect(pageErrors.splice(0)).toEqual([]);
});
afterAll(() => browser.close());

export async function openPage(url, options = {}, context?) {
  const page = await (context ?? (await browser.newContext(options))).newPage();
  page.setDefaultTimeout(120_000);
  page.on('pageerror', (error) => pageErrors.push(error.message));
  page.on('console', (message) => /Content Security Policy/i.test(message.text()) && pageErrors.push(message.text()));
  await page.goto(url);
  return page;
}

/** A button ignores clicks until the last request is answered, and news of its effect may come sooner. */
export const button = (page, name) =>
  page.getByRole('button', { name, exact: true }).and(page.locator(':not([aria-busy="true"])'));
export const link = (page, name) => page.getByRole('link', { name });
export const heading = (page, name) => page.getByRole('heading', { name, exact: true, level: 1 });
export const sees = (page, text) => page.getByText(text).first().waitFor();
export const answersIn = (project) =>
  project.journal().flatMap(({ gate, answer }) => (answer && answer.by !== 'rule' ? { gate, ...answer } : []));
