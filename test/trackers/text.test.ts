import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { parseCorrections } from '../../src/flows/feature/rules/corrections.ts';
import { parsePipelineSection } from '../../src/flows/feature/rules/pipeline-section.ts';
import { withSection } from '../../src/trackers/epic-plan.ts';
import { parseDocument } from '../../src/trackers/text/document.ts';
import { inertLine } from '../../src/trackers/text/inert.ts';
import { readableMarkdown, toMarkdown } from '../../src/trackers/text/markdown.ts';
import { withoutSecrets } from '../../src/trackers/text/secrets.ts';
import { fromWiki, toWiki } from '../../src/trackers/text/wiki.ts';
import { withCorrections } from '../../src/flows/feature/rules/write-back.ts';
import { github } from './fakes/github.ts';
import { inProcess } from './rig.ts';
import { trickyMarkdown } from './samples.ts';

const posted = (markdown) => toMarkdown(parseDocument(markdown));

test('whatever an agent writes, it calls nobody, closes nothing and runs nothing', () => {
  const holds = (text) => {
    const markdown = posted(text);
    const html = marked.parse(markdown);
    expect(markdown).not.toMatch(/^\/(close|merge)( |$)|\b(fixes|closes):? +(#12|PROJ-9)/im);
    expect(html.replace(/<(code|a)\b[^>]*>[^]*?<\/\1>/g, '…')).not.toMatch(
      /(?<![a-z0-9])(@|&#64;)([a-z0-9]|\{1\})|<(b|img|\/div|!--)\W/i,
    );
    expect(toWiki(parseDocument(text))).not.toContain('[~');
  };
  fc.assert(fc.property(trickyMarkdown, holds), { seed: 1, numRuns: 300 });
});

test('nesting without end is posted as code', () => {
  expect(posted(`${'> '.repeat(20_000)}@all`)).toMatch(/^```\n> > /);
});

test('an ordinary artifact is posted as it was written', () => {
  const artifact = [
    '## Plan',
    '**What:** make `add` add, in src/math_util.js; mail me@example.com if a < b  \n**Next:** [docs](https://a.test/docs)',
    '| ID | Fix |\n| --- | --- |\n| R1 | `a \\| b` |',
    '1. One\n2. Two',
    '```js\n@decorated\nclass A {}\n```',
  ].join('\n\n');
  expect(posted(artifact)).toBe(artifact);
});

test.each([
  ['Fixes #12, closes acme/shop#3.', 'Fixes (#12), closes (acme/shop#3).'],
  ['Implements issue https://a.test/a/b/-/issues/1', 'Implements (issue https://a.test/a/b/-/issues/1)'],
  ['PROJ-1 #done thanks to @mia', 'PROJ-1 `#done` thanks to `@mia`'],
  ['Add it #done [skip ci]', 'Add it `#done` (skip ci)'],
  ['Closes [issue:12]', 'Closes ([issue:12])'],
  [`Fixes${' '.repeat(30)}#12`, `Fixes${' '.repeat(30)}(#12)`],
  ['Fix utf-8 in the prefix #2 case', 'Fix utf-8 in the prefix #2 case'],
])('the commit message "%s" is inert', (typed, inert) => {
  expect(inertLine(typed)).toBe(inert);
});

test('wiki markup is escaped, also in code', () => {
  const wiki = toWiki(parseDocument('## A {b}\n\n- **x** `a[0]*`\n    1. C:\\dir\n\n| h | i |\n|-|-|\n| a\\|b | |'));
  expect(wiki).toBe('h2. A \\{b\\}\n\n* *x* {{a\\[0\\]\\*}}\n*# C:&#92;dir\n\n||h||i||\n|a\\|b| |');
});

test("a pipeline section is found as Jira's editors store it", () => {
  const text = (words) => ({ type: 'text', text: words });
  const task = (state, name) => ({ type: 'taskItem', attrs: { state }, content: [text(name)] });
  const cloud = readableMarkdown([
    {
      type: 'panel',
      content: [
        {
          type: 'paragraph',
          content: [
            { type: 'mention', attrs: { text: '@Mia' } },
            { type: 'inlineCard', attrs: { url: 'https://a.test' } },
          ],
        },
      ],
    },
    { type: 'heading', attrs: { level: 2 }, content: [text('KAIROS Pipeline')] },
    { type: 'taskList', content: [task('DONE', 'pm-agent'), task('TODO', 'architect-agent')] },
  ]);
  expect(cloud).toContain('> @Miahttps://a.test');
  expect(parsePipelineSection(cloud).pipeline.checklist).toEqual(['pm']);
  const wiki =
    'h2. Steps\r\n# Open it\r\n{code:js}h2. KAIROS Pipeline{code}\r\nh2. KAIROS Pipeline\r\n* *Effort:* {{medium}}\r\nh2. Notes\r\nSkip: pm';
  expect(parsePipelineSection(fromWiki(wiki)).pipeline).toEqual({ effort: 'medium', skip: [], add: [] });
});

test("secrets are masked: known shapes, assigned values and the project's env files", async () => {
  const { repo, settings, project } = await inProcess(github, {}, 'env-files: .env');
  project.write({ '.env': 'DB_PASSWORD=hunter2hunter\n' });
  const text = [
    'hunter2hunter',
    'api_key = "a8Kd93jfLq0Zx7Vb2Nm4"',
    'postgres://app:s3cr3tPw9@db.corp.test/app',
    '-----BEGIN RSA PRIVATE KEY-----\nMIIEow\n-----END RSA PRIVATE KEY-----',
    'token: process.env.GH_TOKEN',
  ].join('\n');
  expect(await withoutSecrets(text, repo, settings)).toBe(
    '[masked]\napi_key = "[masked]"\n[masked]\n[masked]\ntoken: process.env.GH_TOKEN',
  );
});

test.each([
  ['Intro', 'skip qa-plan', 'Intro\n\n## KAIROS Pipeline\n\n- Skip: qa-plan-agent\n'],
  ['## KAIROS Pipeline', 'size M', '## KAIROS Pipeline\n- Size: M'],
  [
    '### kairos pipeline\r\nKeep it small.\r\nSkip: pm, qa-plan\r\n<!-- Add: x -->\r\n\r\n## Notes\r\nSkip: lunch',
    'add pm; effort medium',
    '### kairos pipeline\r\nKeep it small.\r\n- Effort: medium\r\n- Skip: qa-plan-agent\r\n- Add: pm-agent\r\n<!-- Add: x -->\r\n\r\n## Notes\r\nSkip: lunch',
  ],
  [
    '## KAIROS Pipeline\n- [x] pm-agent\n- [ ] architect-agent\n',
    'skip pm; add architect',
    '## KAIROS Pipeline\n- [x] architect-agent\n',
  ],
])('corrections are merged into %j', (description, typed, expected) => {
  expect(withCorrections(description, parseCorrections(typed).pipeline)).toBe(expected);
});

test("an epic's QA plan has one section for each issue", () => {
  const both = withSection(withSection('# QA plan for &5', '#1', '## Cases\nOld'), '#12', 'Other');
  expect(withSection(both, '#1', '## Cases\nNew')).toBe(
    '# QA plan for &5\n\n## #1\n\n### Cases\nNew\n\n## #12\n\nOther',
  );
});
