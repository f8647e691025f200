import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PAGE, settingsPage } from '../../scripts/settings-page.ts';
import { KEYS } from '../../src/settings/keys/index.ts';

/** The formatter pads tables. */
const unpadded = (page) => page.replace(/ +/g, ' ').replace(/-{3,}/g, '---');

test('docs/settings.md lists every key as the source has it; `npm run docs` mends it', () => {
  const page = unpadded(readFileSync(PAGE, 'utf8'));
  expect(page).toBe(unpadded(settingsPage()));
  expect(Object.keys(KEYS).filter((name) => !page.includes(`| \`${name}\` |`))).toEqual([]);
});
