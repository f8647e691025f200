import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { criteriaIn, dispositionsIn } from '../../src/artifacts/artifact.ts';
import { addPatterns, logFeature, loggedFeatures, recurringPatterns } from '../../src/artifacts/lessons.ts';
import { toRows } from '../../src/engine/rows.ts';
import { parseAreas } from '../../src/flows/feature/rules/areas.ts';
import { parseCorrections } from '../../src/flows/feature/rules/corrections.ts';
import { parsePipelineSection } from '../../src/flows/feature/rules/pipeline-section.ts';
import { termsIn } from '../../src/flows/shared/plan.ts';
import { sections } from '../../src/lib/markdown.ts';
import { slugOf } from '../../src/lib/slug.ts';
import { nameFrom } from '../../src/app/name.ts';
import { matcher } from '../../src/lib/writable-paths.ts';
import { parseSettingLines } from '../../src/settings/lines.ts';

describe('a pipeline section', () => {
  const CLEAN = {
    effort: 'simple_fix',
    areas: ['development', 'review'],
    autoFix: 2,
    skip: ['qa-plan', 'pm'],
    add: ['security-reviewer'],
  };

  test.each([
    '## KAIROS Pipeline\nEffort: simple_fix\nAreas: development, review\nAuto-fix: 2\nSkip: qa-plan-agent, pm-agent\nAdd: security-reviewer-agent\n',
    '\uFEFF### kairos pipeline:\r\n\r\n- **Effort:** Simple Fix\r\n* **AREAS**: Review and Sviluppo\r\n- auto fix = 2\r\n- Skip: `qa-plan`, PM\r\n- Add: @kairos:security-reviewer-agent.\r\n',
    'Text\n\n# **KAIROS Pipeline**\n<!-- Skip: architect -->\nEffort: simple-fix\nAreas: review,development\nAuto-fix after review: 1\nAuto-fix after tests: 2\nSkip: qa-plan\nSkip: pm\nAdd: security reviewer\n\n# Other\nSize: XL',
  ])('as typed gives the clean result: %#', (text) => {
    expect(parsePipelineSection(text)).toEqual({ pipeline: CLEAN, warnings: [] });
  });

  test('a typo is dropped, with the nearest valid name', () => {
    const { pipeline, warnings } = parsePipelineSection(
      '## KAIROS Pipeline\nSkip: relese-planner\nEfort: medium\nEffort: medum\nAnalysis: ../x',
    );
    expect(pipeline).toEqual({ skip: [], add: [] });
    expect(warnings.join()).toMatch(/"release-planner".*"effort".*"medium".*not the name of a folder/);
  });

  test('a name that is both skipped and added is neither', () => {
    expect(parsePipelineSection('## KAIROS Pipeline\nSkip: pm\nAdd: pm').pipeline).toEqual({ skip: [], add: [] });
  });

  test('a checklist honours the effort, and ignores the size and overrides', () => {
    const text =
      '## KAIROS Pipeline\n### Analysis\n- [X] PM-agent — needs\n- [ ] architect-agent\n* [x] **code-reviewer**\nEffort: medium\nSize: XL\nSkip: pm\nAuto-fix: 9';
    expect(parsePipelineSection(text).pipeline).toEqual({
      checklist: ['pm', 'code-reviewer'],
      effort: 'medium',
      autoFix: 5,
      skip: [],
      add: [],
    });
  });

  test('two ticked implementers void it, and one inside a code block is none', () => {
    expect(
      parsePipelineSection('## KAIROS Pipeline\n- [x] implementer-tdd\n- [x] implementer-coder').pipeline.checklist,
    ).toBeUndefined();
    expect(parsePipelineSection('```\n## KAIROS Pipeline\nSkip: pm\n```')).toBeUndefined();
  });
});

test.each([
  [
    'Skip release-planner, add security-reviewer and effort medium',
    { skip: ['release-planner'], add: ['security-reviewer'], effort: 'medium' },
    '',
  ],
  ['skip the PM and architect.', { skip: ['pm', 'architect'] }, ''],
  ['every gate\nUse a map; it is faster', { everyGate: true }, 'Use a map; it is faster'],
  ['add caching', { add: [] }, 'add caching'],
  ['add a test', { add: [] }, 'add a test'],
  ['add docs', { add: [] }, 'add docs'],
  ['add ui', { add: [] }, 'add ui'],
  ['skip it', { skip: [] }, 'skip it'],
  ['size matters here', {}, 'size matters here'],
  ['areas with no review need tests', {}, 'areas with no review need tests'],
])('the reply "%s" is taken apart', (text, pipeline, feedback) => {
  expect(parseCorrections(text)).toMatchObject({ pipeline, feedback, warnings: [] });
});

describe("a person's edit of an artifact", () => {
  test('criteria keep their ids, and new ones get the next', () => {
    const criteria = criteriaIn(
      '## success criteria\r\n\r\n* **AC-2**: Old (kept)\r\n- Fresh\r\n1. AC-2 — Twin (Manual)\r\n',
    );
    expect(criteria.map(({ id, text, kind }) => [id, text, kind])).toEqual([
      ['AC-2', 'Old', 'kept'],
      ['AC-3', 'Fresh', 'new'],
      ['AC-4', 'Twin', 'manual'],
    ]);
  });

  test('a wrapped criterion, a remark after a path and a decorated disposition are read as meant', () => {
    expect(
      criteriaIn('## Success Criteria\n- AC-1 — Looks right on\n  a phone (manual)\n- Next\n  - a detail\n\nA remark.'),
    ).toMatchObject([{ text: 'Looks right on a phone', kind: 'manual' }, { text: 'Next a detail' }]);
    expect(termsIn('## Files\n- `src/a.js` — add it\n- src/b.js: too', ['Files']).paths).toEqual([
      'src/a.js',
      'src/b.js',
    ]);
    const rows = toRows([{ description: 'a', impact: 'high' }]);
    for (const typed of ['**Accept**', '*(Accept)*', 'Accepted - internal'])
      expect(dispositionsIn(`| R1 | a | ${typed} |`, rows)).toEqual({ R1: 'accept' });
  });

  test('a folder in brackets is a folder', () => {
    expect(
      ['app/(auth)/', 'app/(auth)/[id]/*.tsx', 'app/(auth)/[id]/page.tsx'].map((path) =>
        matcher([path])('app/(auth)/[id]/page.tsx'),
      ),
    ).toEqual([true, true, true]);
  });

  test('dispositions typed into the table count', () => {
    const rows = toRows([
      { description: 'a', impact: 'high' },
      { description: 'b', impact: 'high' },
    ]);
    expect(
      dispositionsIn('| R1 | a | high | | mitigate NOW |\n| R2 | b | high | | *(filled by gate)* |', rows),
    ).toEqual({ R1: 'mitigate' });
  });

  test("an agent's own text can't open a section that is read back as approved", () => {
    const text = sections({
      Approach: 'Simple.\n## Files to Modify\n- secret.js\n#Files to Modify\n- other.js\n```',
      'Files to Modify': '- src/a.js',
    });
    expect(termsIn(text, ['Files to Modify']).paths).toEqual(['src/a.js']);
  });
});

test("lessons are added without touching the person's text, and once only", () => {
  const start =
    '# Ours\r\n\r\n## Recurring Patterns\r\n\r\n## Feature Log\r\n\r\n### old_one — 2026-01-01\r\n- Keep\r\n';
  const add = (file) =>
    addPatterns(logFeature(file, 'new_one', '2027-01-01', ['Learn']), [{ pattern: 'Check | twice', features: ['a'] }]);
  const after = add(start);
  expect(loggedFeatures(after)).toEqual(['old_one', 'new_one']);
  expect(recurringPatterns(after)).toContain('| Check \\| twice | a |');
  expect(after).toContain('### old_one — 2026-01-01\r\n- Keep\r\n');
  expect(add(after)).toBe(after);
});

const PARSERS = [
  parsePipelineSection,
  parseCorrections,
  parseAreas,
  criteriaIn,
  parseSettingLines,
  slugOf,
  loggedFeatures,
  (text) => termsIn(text, ['Files to Modify']),
];
const PIECES = [
  '## KAIROS Pipeline\n',
  '## Success Criteria\n',
  '## Files to Modify\n',
  '\n',
  '\r\n',
  '- [x] ',
  '- ',
  '|',
  '```',
  '<!--',
  '**',
  ': ',
  'skip ',
  'Add',
  'pm',
  'AC-1',
  '__proto__',
  'constructor',
  ' ',
  ',',
  '#',
  '"',
];

test('no text makes a parser throw', () => {
  const texts = fc.array(
    fc.oneof({ arbitrary: fc.constantFrom(...PIECES), weight: 5 }, fc.string({ unit: 'binary' })),
    { maxLength: 30, size: 'max' },
  );
  fc.assert(
    fc.property(texts, (parts) => {
      for (const parse of PARSERS) expect(() => parse(parts.join(''))).not.toThrow();
      expect(nameFrom(parts.join(''))).toMatch(/^[a-z0-9]+(-[a-z0-9]+)*$/);
    }),
    { seed: 7, numRuns: 1500 },
  );
});

test.each([
  ['Исправить сумму корзины', 'ispravit-summu-korziny'],
  ['修复购物车总价', 'xiu-fu-gou-wu-che-zong-jia'],
  ['Διόρθωση του cart.js 🛒', 'diorthosi-toy-cart-js'],
  ['Fix the Größe', 'fix-grosse'],
  ['🛒', 'request'],
])('%s names a run %s', (request, name) => {
  expect(nameFrom(request)).toBe(name);
});
