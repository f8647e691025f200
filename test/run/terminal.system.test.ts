import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject, writeFiles } from '../support/project.ts';
import { createScriptedProject, IMPACT, QUICK_FIX, REQUEST, result, SAMPLE, until } from '../support/run.ts';
import { inTerminal } from '../support/terminal.ts';

const IGNORING = { ...SAMPLE, '.gitignore': '.kairos/\n' };
const prompt = (title) => new RegExp(`── ${title}[^─]*──(?:(?!──)[\\s\\S])*\\n>$`);

test('a blank line, a stray key and the end of input leave a gate shut', async () => {
  const project = await createScriptedProject(QUICK_FIX);
  const terminal = inTerminal(project, ['run', REQUEST]);
  await terminal.shows(/Keep that folder out of git\? \[y\/N\]$/);
  terminal.type('y');
  await terminal.shows(prompt('Which areas'));
  terminal.type('');
  await terminal.shows(/>\s*\n>$/);
  terminal.type('q');
  await terminal.shows(/one of the letters[\s\S]*>$/);
  terminal.press('C-d');
  await terminal.shows(/exit 3$/);
  expect((await project.json('status')).runs).toMatchObject([{ state: 'waiting', gates: [{ id: 'areas' }] }]);
  expect(project.git('status', '--porcelain')).toBe('');
});

test('a person takes a run to its end: live progress, their editor, rows, and an answer from a second terminal', async () => {
  let release;
  const seen = new Promise((resolve) => (release = resolve));
  const risks = [{ description: 'Callers may rely on it', impact: 'high', fix: 'Tell them' }];
  const project = await createScriptedProject(
    { ...QUICK_FIX, impact: () => seen.then(() => result({ ...IMPACT, risks })) },
    IGNORING,
  );
  writeFiles(project.home, {
    '.kairos-cfg/config': 'sandbox: off\ngates: phases\nnotify: touch "$HOME/$KAIROS_GATE"\n',
  });
  const terminal = inTerminal(project, ['run', REQUEST, '--areas', 'all'], { EDITOR: "sed -i 's/is 5/is five/'" });
  await terminal.shows(/impact-assessment \(opus\) \d.*\n.*so far/);
  terminal.type('a');
  release();

  await terminal.shows(prompt('Start Gate'));
  await until(() => existsSync(join(project.home, 'start')), 'the notify command');
  terminal.type('open');
  await terminal.shows(/> open\s*\n>$/);
  expect(project.tasks()).toEqual(['impact']);
  terminal.type('a');
  await terminal.shows(/Enter: as shown.*:$/);
  terminal.type('');

  await terminal.shows(prompt('Review'));
  expect(project.briefs('implement')[0]).toMatch(/MUST[\s\S]*is five/);
  expect((await project.kairos('approve')).code).toBe(0);
  await terminal.shows(/review gate: approve, by Test User.*\(command\)[\s\S]*Verified[\s\S]*exit 0$/);
});

test('an empty folder is offered a repository', async () => {
  const project = await createScriptedProject(QUICK_FIX, {}, { commit: false });
  rmSync(join(project.root, '.git'), { recursive: true });
  const terminal = inTerminal(project, ['run', 'Build a calculator']);
  await terminal.shows(/Run git init here\? \[y\/N\]$/);
  terminal.type('y');
  await terminal.shows(/out of git\? \[y\/N\]$/);
  terminal.type('');
  await terminal.shows(prompt('Which areas'));
  terminal.type('x');
  await terminal.shows(/stopped[\s\S]*exit 1$/);
  expect(existsSync(join(project.root, '.git'))).toBe(true);
});

test('a yes that was typed ahead is no answer, even on a machine that stalls before the question', async () => {
  const project = createProject({});
  const program = `
    import { existsSync } from 'node:fs';
    import { askYes } from '${join(import.meta.dirname, '../../src/cli/terminal/ask.ts')}';
    const stall = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    while (!existsSync('typed')) stall(10);
    setImmediate(() => {
      askYes('Sure?').then((isYes) => console.log('answer', isYes));
      stall(200);
    });`;
  const node = [process.execPath, `--import=${import.meta.resolve('tsx')}`, '--input-type=module', '--eval'];
  const terminal = inTerminal(project, [program], {}, node);
  terminal.type('y');
  await terminal.shows(/^y/);
  project.write({ typed: '' });
  await terminal.shows(/Sure\?/);
  terminal.type('n');
  await terminal.shows(/answer \w+/);
  expect(terminal.screen()).toContain('answer false');
});
