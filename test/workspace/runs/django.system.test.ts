import { once } from 'node:events';
import { createServer } from 'node:http';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { needConda, needSandbox } from '../../support/programs.ts';
import { writeFiles } from '../../support/project.ts';
import { createScriptedProject, shell, write } from '../../support/run.ts';
import { asUser } from '../registry.ts';
import { approveAll, pipeline, wrote } from './drive.ts';

beforeAll(() => {
  needSandbox();
  needConda('django', 'python=3.12', 'django');
});

const testCase = (imported, name, ...lines) =>
  `from django.test import TestCase\n${imported}\n\n\nclass ModelTests(TestCase):\n    def ${name}(self):\n${lines.map((line) => `        ${line}\n`).join('')}`;

/** `billing` has nothing to do with the change, so its slow test belongs only in a full suite. It reports to `port`. */
const site = (port) => ({
  'manage.py':
    'import os, sys\nfrom django.core.management import execute_from_command_line\n\nos.environ["DJANGO_SETTINGS_MODULE"] = "settings"\nexecute_from_command_line(sys.argv)\n',
  'settings.py':
    'SECRET_KEY = "test"\nINSTALLED_APPS = ["shop", "billing"]\nDATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}\n',
  'shop/__init__.py': '',
  'shop/models.py': 'from django.db import models\n\n\nclass Order(models.Model):\n    total = models.IntegerField()\n',
  'billing/__init__.py': '',
  'billing/tests.py': testCase(
    'import time\nfrom urllib.request import urlopen',
    'test_invoice',
    'time.sleep(2)',
    `self.assertEqual(urlopen("http://127.0.0.1:${port}").status, 200)`,
  ),
});

test('a Django feature gets its migration, and the full suite runs at most twice', async () => {
  let fullRuns = 0;
  const counter = createServer((_, response) => response.end(String(++fullRuns)));
  await once(counter.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void counter.close());
  const { port } = counter.address();

  const title = 'test_order_keeps_its_note';
  const newTest = testCase(
    'from shop.models import Order',
    title,
    'Order.objects.create(total=1, note="Ring twice")',
    'self.assertEqual(Order.objects.get().note, "Ring twice")',
  );
  const addField = `echo '    note = models.TextField(default="")' >> shop/models.py`;
  const tasks = {
    ...pipeline({
      files: ['shop/models.py', 'shop/migrations/0002_order_note.py'],
      criterion: 'An order keeps its note',
      impact: { traits: ['migration'], domains: ['backend', 'db'] },
    }),
    red: [{ tools: [write('shop/test_notes.py', newTest)] }, wrote('Test notes', title)],
    green: [{ tools: [shell(`${addField}; python3 manage.py makemigrations`)] }, wrote('Add notes', title)],
  };
  const project = await createScriptedProject(tasks, site(port), { sandbox: true });
  await asUser(project, 'python3 -B manage.py makemigrations shop');
  const base = project.commit();
  writeFiles(project.repo.gitDirectory, { 'kairos/config': `services: localhost:${port}\n` });

  const run = await approveAll(project, await project.run('Let an order carry a note'));
  expect(project.git('diff', '--name-only', base, run.branch).split('\n')).toEqual([
    'shop/migrations/0002_order_note.py',
    'shop/models.py',
    'shop/test_notes.py',
  ]);
  expect(project.tasks()).toEqual(expect.arrayContaining(['red', 'green', 'release-plan']));
  expect(fullRuns).toBe(2);
});
