import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseBacklog } from '../../src/app/batch/backlog.ts';
import { readBacklog } from '../../src/app/batch/requests.ts';
import { createProject, scratch, writeFiles } from '../support/project.ts';

test.each([
  [
    'plain lines',
    'Fix a\n\n# later\n#12\n--json is broken\nFix b\n  Fix c',
    ['Fix a', '#12', '--json is broken', 'Fix b', 'Fix c'],
  ],
  ['any mark', '- [ ] a\n* #12  \n2. b\n#13\n• c\n[ ] d\n- \n+ [] e', ['a', '#12', 'b', '#13', 'c', 'd', 'e']],
  ['details', '- a, which\n  wraps\n\n\t- detail\n---\n10. b\n  - [ ] c', ['a, which\nwraps\n- detail', 'b\n- [ ] c']],
  ['ticks', '- [x] a\n  and more\n1. [X] b\n[x] c\n- [x](https://x.test) d', ['[x](https://x.test) d']],
  ['a comment over lines', '- a\n<!--\n- b\n\nc\n-->\n- d <!-- or\n- e -->\n<!-- x --> f', ['a', 'd', 'f']],
  ['a comment under an item', '- a\n  <!--\n  - b\n  -->\n  - c', ['a\n- c']],
  ['comment marks in code', '- Strip `<!--`\n- Strip `-->`', ['Strip `<!--`', 'Strip `-->`']],
  [
    'strikes',
    '~~a~~\n- ~~b~~ (dropped)\n- [ ] **~~c~~**\n~~- d\n- e~~\n- <del>f</del>\n- ~5 ms to ~2',
    ['~5 ms to ~2'],
  ],
  ['a struck word', '- Use ~~Redis~~ it\n~~Friday~~ Monday: ship', ['Use ~~Redis~~ it', '~~Friday~~ Monday: ship']],
  ['labels before a strike', '- [ ] #12: ~~a b~~\n- **P1:** ~~c~~\n- 🐛 ~~d~~\n- [~~e~~](https://x.test)\n- f', ['f']],
  ['other ways to cancel', '- ~a b~\n- [-] c\n<del>\n\n- d\n</del>\n[//]: # (- [ ] e)\n- f\n  ~~- [ ] g~~', ['f']],
  ['paths with a tilde', '- ~/a is read before ~/b', ['~/a is read before ~/b']],
  ['a box with no mark', '- [x] a\n  [ ] b', ['b']],
  ['comment marks as words', '- Escape <!-- here\n- a\n- Turn b --> c', ['Escape <!-- here', 'a', 'Turn b --> c']],
  ['dividers', 'Add a\n---\nAdd b\n\nSoon\n---\n- c', ['Add a', 'Add b', 'c']],
  ['open boxes under a tick', '- [x] a\n  - [ ] b\n    more\n  - note\n    - [ ] c\n  - [x] d', ['b\nmore', 'c']],
  ['closed items under an open one', '- a\n    - [x] b\n    - ~~c~~\n    - [ ] d', ['a\n- [ ] d']],
  ['boxes under a struck item', '- ~~a~~\n  - [ ] b\n- c', ['c']],
  ['tags', '#urgent fix the login\n- #ui tidy up\n#Backlog\n##Later on', ['#urgent fix the login', '#ui tidy up']],
  ['headings', '---\ntitle: x\n---\nBacklog\n===\n**Bugs**\na\nSoon\n----\nThis week:\n- b', ['a', 'b']],
  ['code and quotes', '```\n- a\n```\n> b\nc\n- d\n  ```\n  if x:\n    y\n  ```', ['c', 'd\n```\nif x:\n  y\n```']],
  ['HTML', '<details>\n<summary>Bugs</summary>\n\n- a\n</details>\n<div> lacks padding', ['a', '<div> lacks padding']],
  ['a table', '| Task | Size |\n|---|---|\n| a | S |\n| ~~b~~ | M |\nc', ['a | S', 'c']],
  ['an indented file', '    - a\n      - b\n    - c', ['a\n- b', 'c']],
  ['no-break spaces', '-\xa0[\xa0]\xa0a\n\xa0\xa0-\xa0b\n-\xa0[x]\xa0c', ['a\n- b']],
  ['links', '[bug]: crash\n[docs]: https://x.test', ['[bug]: crash']],
])('a backlog with %s', (_, text, requests) => {
  expect(parseBacklog(text, 'list').requests).toEqual(requests);
});

test('what is left out is named, and a comment that never ends is refused', () => {
  expect(parseBacklog('# Plan\n- [x] a\n- ~~b~~\n  - [ ] c\n<!-- d -->', 'list').leftOut).toEqual({
    heading: ['Plan'],
    ticked: ['[x] a'],
    'struck out': ['~~b~~\n  - [ ] c'],
    comment: ['d'],
  });
  expect(() => parseBacklog('- a\n<!--\n- b', 'list')).toThrow('list:2:');
});

test('a file from Windows is read if it is UTF-8', async () => {
  const folder = scratch();
  writeFiles(folder, { list: '\ufeff# Backlog\r\n\r\n- [ ] Charge £5\r\n  a month\r\n- Show no \ufffd\r\n' });
  expect((await readBacklog(join(folder, 'list'))).requests).toEqual(['Charge £5\na month', 'Show no \ufffd']);
});

test.each([
  ['run', 'latin1', 2],
  ['batch', 'latin1', 2],
  ['run', 'utf16le', 1],
] as const)('kairos %s refuses a %s file, and names the line', async (command, encoding, line) => {
  const project = createProject({ 'work.md': Buffer.from('Fix a\nCharge £5\n', encoding) });
  expect(await project.kairos(command, '-f', 'work.md', '--json')).toMatchObject({
    code: 2,
    json: { error: expect.stringMatching(`^work.md:${line}: .*UTF-8`) },
  });
});

test('words on the command line that were not UTF-8 are refused', async () => {
  const { code, stderr } = await createProject({}).kairos('run', 'Charge \ufffd5');
  expect([code, stderr]).toEqual([2, expect.stringContaining('UTF-8')]);
});
