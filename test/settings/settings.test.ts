import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { confirm } from '../../src/settings/confirmations.ts';
import { editSettingsFile } from '../../src/settings/edit.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import { readText } from '../../src/lib/files.ts';
import { scratch, writeFiles } from '../support/project.ts';

afterEach(() => vi.unstubAllEnvs());

function repoWith(files, homeFiles = {}) {
  const [root, home] = [scratch(), scratch()];
  writeFiles(root, files);
  writeFiles(home, homeFiles);
  vi.stubEnv('HOME', home);
  return { root, gitDirectory: join(root, '.git') };
}
const withConfig = (text) => loadSettings(repoWith({ '.kairos-cfg/config': text }));

test.each([
  'model.pm-agent: haiku\nbudget: 7.5\nmanual-qa: yes\n',
  '\uFEFFModel.PM-Agent: Haiku\r\nBUDGET: $7.50\r\nManual_QA: Yes\r\n',
  '# ours\n- **model.pm:** haiku  # cheap\n\n* budget = "7.5"\n\tmanual-qa :true',
])('settings as typed give the clean result: %#', (text) => {
  const settings = withConfig(text);
  expect([
    settings.get('model.<role>', 'pm'),
    settings.get('budget'),
    settings.get('manual-qa'),
    settings.warnings,
  ]).toEqual(['haiku', 7.5, true, []]);
});

test("model lines are read in KAIROS's order of files, each with its source", () => {
  const settings = loadSettings(
    repoWith(
      {
        '.kairos-cfg/config': 'model.pm-agent: opus',
        '.kairos-cfg/models': 'pm-agent: haiku\narchitect-agent: haiku',
        '.kairos/.models': 'architect: opus\nqa-plan: opus',
      },
      {
        '.kairos-cfg/config': 'model.qa-plan: haiku\nmodel.documentation: claude-opus-5-5',
        '.kairos-cfg/models': 'documentation: haiku\nretrospective: fable',
      },
    ),
  );
  const shown = ['pm', 'architect', 'qa-plan', 'documentation', 'retrospective'].map(
    (role) => `${settings.get('model.<role>', role)} ${settings.source('model.<role>', role)}`,
  );
  expect(shown).toEqual([
    'opus .kairos-cfg/config:1',
    'haiku .kairos-cfg/models:2',
    'opus .kairos/.models:2',
    'claude-opus-5-5 ~/.kairos-cfg/config:2',
    'fable ~/.kairos-cfg/models:2',
  ]);
});

test('a typo gets the nearest valid name', () => {
  expect(withConfig('budgte: 5\nmodel.architekt: opus').warnings.join()).toMatch(/"architect".*"budget"/);
  expect(() => withConfig('\nmodel.pm: sonet')).toThrow(/config:2.*"sonnet"/);
});

test.each(['api-key: abc', 'github.token: abc', `test: TOKEN=ghp_${'a'.repeat(36)} npm test`])(
  'what looks like a token is refused: %#',
  (text) => {
    expect(() => withConfig(text)).toThrow('looks like a token');
  },
);

test('a repo can only propose what loosens the sandbox, and a changed value is proposed again', () => {
  const repo = repoWith({ '.kairos-cfg/config': 'sandbox: off\nnetwork: a.example.com' });
  const settings = loadSettings(repo);
  expect([settings.get('sandbox'), settings.get('network')]).toEqual(['on', []]);
  confirm(repo, settings.proposals);
  expect(loadSettings(repo).get('network')).toEqual(['a.example.com']);
  writeFiles(repo.root, { '.kairos-cfg/config': 'network: b.example.com' });
  expect(loadSettings(repo).get('network')).toEqual([]);
});

test('an edit keeps comments, other lines and line endings', () => {
  const path = join(
    repoWith({ config: '# Team\r\nmodel.pm: opus # why\r\nmodel.qa-plan-agent: opus\r\nbudget: 3\r\n' }).root,
    'config',
  );
  editSettingsFile(path, {
    'model.pm-agent': 'haiku',
    'model.qa-plan-agent': undefined,
    'model.architect-agent': 'sonnet',
  });
  expect(readText(path)).toBe(
    '# Team\r\nmodel.pm-agent: haiku # why\r\nbudget: 3\r\nmodel.architect-agent: sonnet\r\n',
  );
});
