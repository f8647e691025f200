import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { wordsOf } from '../../src/app/document/markup.ts';
import { parseArtifact } from '../../src/app/document/read.ts';
import { rowTable } from '../../src/artifacts/artifact.ts';
import { bullets, sections } from '../../src/lib/markdown.ts';
import { createProject, scratch, writeFiles } from '../support/project.ts';
import { until } from '../support/run.ts';
import { recordingBrowser } from './dashboard.ts';
import { markupAimedAt, REVIEW } from './samples.ts';

const nodesIn = (markup) => (typeof markup === 'string' ? [] : [markup, ...markup.children.flatMap(nodesIn)]);
const nodesOf = ({ sections }) => sections.flatMap(({ body }) => body.flatMap(nodesIn));
const badgesOf = (artifact) =>
  nodesOf(artifact)
    .filter((node) => node.class?.startsWith('badge'))
    .map(wordsOf);
const textOf = ({ sections }) => sections.flatMap(({ body }) => body.map(wordsOf)).join('\n');

describe('an artifact', () => {
  const review = parseArtifact('04-review.md', REVIEW);

  test('gives its status, its tallies from the gravest down, and its rows before other detail', () => {
    expect(review).toMatchObject({ title: 'Review', status: 'NEEDS_FIXES', empty: ['Could not verify'] });
    expect(review.tallies[0].tiles.map(({ name, value }) => `${value} ${name}`)).toEqual([
      '0 critical',
      '2 high',
      '0 medium',
      '1 low',
    ]);
    expect(review.sections.map(({ title }) => title)).toEqual(['Summary', 'Issues', 'Checks']);
    expect(badgesOf(review)).toEqual(['High', 'Mitigate now', 'high', 'Undecided', 'low', 'Duplicate of F1']);
  });

  test('keeps code, paths and notes as they were written', () => {
    for (const words of ['name || id', 'pkg/__init__.py and src/**/*.js', 'before the release'])
      expect(textOf(review)).toContain(words);
  });

  test.each([
    String.raw`/^\d+\.\d+$/`,
    'price*qty*rate and a**b**c',
    'arr[i](x) and ![a](b)',
    'a || b',
    String.raw`grep 'a\|b'`,
    '_private_ &amp; <br> ~~gone~~',
    '> 5 items, # of them',
  ])('shows %s as written, in a paragraph, a list and a table', (words) => {
    const row = { id: 'I1', description: words, impact: 'low', fix: 'Mend it' };
    const text = sections({ Prose: `It is ${words}`, List: bullets([words]), Rows: rowTable([row]) });
    expect(textOf(parseArtifact('a.md', text)).split(words)).toHaveLength(4);
  });

  test('keeps the signs of a pasted diff', () => {
    expect(textOf(parseArtifact('a.md', sections({ Prose: '+ added\n+ too' })))).toContain('+ added\n+ too');
  });

  test('keeps the cells after a bar that nobody escaped', () => {
    const text = '| ID | Description | Impact |\n|---|---|---|\n| I1 | a || b, or c | d | high |';
    const cells = nodesOf(parseArtifact('a.md', text)).filter(({ tag }) => tag === 'td');
    expect(cells.map(wordsOf)).toEqual(['I1', 'a || b, or c | d', 'high']);
  });

  test.each([
    ['CRLF', REVIEW.replaceAll('\n', '\r\n')],
    ['no-break spaces', REVIEW.replaceAll(' ', '\u00a0')],
    ['a blank first line', `\n${REVIEW}`],
    ['tabs in the frontmatter', REVIEW.replace(/^ {2}/gm, '\t')],
    ['quoted counts', REVIEW.replace('high: 2', 'high: "2"')],
  ])('reads the same with %s', (_, text) => {
    expect(parseArtifact('04-review.md', text)).toEqual(review);
  });

  test('with broken frontmatter is shown whole, and the line is named', () => {
    const broken = parseArtifact('04-review.md', REVIEW.replace('NEEDS_FIXES', 'blocked: see: below'));
    expect(broken.problem).toContain('line 3');
    expect(textOf(broken)).toContain('blocked: see: below');
    expect(badgesOf(broken)).toEqual(badgesOf(review));
  });

  test('in the JSON of early KAIROS gets tiles and a table too', () => {
    const risks = [{ id: 'R1', impact: 'high', disposition: 'Defer' }];
    const old = parseArtifact(
      '01-requirements.json',
      JSON.stringify({ status: 'ready', risk_counts: { high: 1 }, risks }),
    );
    expect(old).toMatchObject({ status: 'ready', tallies: [{ title: 'Risks', tiles: [{ name: 'high', value: 1 }] }] });
    expect(badgesOf(old)).toEqual(['high', 'Defer']);
  });

  test('yields only our own tags, whatever it holds', () => {
    const ours = /^(p|h3|[uod]l|li|d[td]|t(able|head|body|[rhd])|pre|code|blockquote|strong|em|del|[bh]r|span|small)$/;
    const pieces = [
      ...markupAimedAt('x').split(' '),
      ...REVIEW.split('\n'),
      '\n',
      '\n\n',
      '> ',
      '- [x] ',
      '```',
      '[a]: b',
    ];
    const holdsOnlyOurs = (parts) => nodesOf(parseArtifact('a.md', parts.join(''))).every(({ tag }) => ours.test(tag));
    fc.assert(fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 40 }), holdsOnlyOurs), { seed: 1 });
  });
});

describe('kairos view', () => {
  const project = createProject({
    '.kairos/PROJ-42_export/04-review.md': `\ufeff${REVIEW}`,
    '.kairos/PROJ-42_export/_tracking.md': '# Export\n\n## Status\n- **Run:** complete\n',
    '.kairos/feature_old/01-requirements.md': '## Scope\nSmall.\n',
    '.kairos/feature_old/_recap.md': '# Recap\n\nIt shipped.\n',
  });
  const pageOf = async (...args) => readFileSync((await project.kairos('view', ...args, '--json')).json.path, 'utf8');

  test('finds a file by its name or path, and leaves the checkout as it was', async () => {
    const [review, tracking, recap, picked] = await Promise.all([
      pageOf('04-review.md'),
      pageOf('_tracking'),
      pageOf('.kairos/feature_old/_recap.md'),
      pageOf('--run', 'proj-42'),
    ]);
    expect(review).toMatch(/badge large bad">Needs fixes.*class="tile high".*badge active">Mitigate now/s);
    expect(tracking).toContain('<dt>Run</dt><dd>complete</dd>');
    expect(tracking).not.toMatch(/class="(tiles|badge large)/);
    expect(recap).toContain('It shipped.');
    expect(picked).toBe(review);
    expect(project.git('status', '--porcelain')).toBe('');
  });

  test('opens the page, also outside a repo', async () => {
    const [cwd, browser] = [scratch(), recordingBrowser()];
    writeFiles(cwd, { 'my review.md': REVIEW });
    await project.start(['view', 'my review.md', '--out', 'a page.html'], { cwd, env: browser.env }).finished;
    expect(await until(browser.opened)).toBe(pathToFileURL(join(cwd, 'a page.html')).href);
    expect(existsSync(join(cwd, 'a page.html'))).toBe(true);
  });

  test.each([
    [[], /Several runs fit.*PROJ-42_export/s],
    [['04-reveiw.md'], /Did you mean "04-review.md"/],
    [['04-review.md', '--out', '.kairos/PROJ-42_export/04-review.md'], /does not end in \.html/],
  ])('refuses %j, and says what to do', async (args, message) => {
    expect(await project.kairos('view', ...args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  });
});
