import { expect, test } from 'vitest';
import { createProject } from '../support/project.ts';
import { inTerminal } from '../support/terminal.ts';
import { REVIEW } from './samples.ts';

test('with no argument, kairos view asks for the run and then for one of its phase files', async () => {
  const project = createProject({
    '.kairos/PROJ-42_export/01-requirements.md': '## Scope\nAll orders.\n',
    '.kairos/PROJ-42_export/04-review.md': REVIEW,
    '.kairos/PROJ-42_export/_tracking.md': '# Export\n',
    '.kairos/feature_other/01-requirements.md': '## Scope\nSmall.\n',
  });
  const terminal = inTerminal(project, ['view', '--no-open', '--out', 'page.html']);
  await terminal.shows(/feature_other[^]*Which run\?/);
  terminal.type('export');
  await terminal.shows(/2 {2}04-review\.md\nWhich file\?/);
  expect(terminal.screen()).not.toContain('_tracking');
  terminal.type('2');
  await terminal.shows(/page\.html\nexit 0/);
  expect(project.read('page.html')).toContain('Needs fixes');
});
