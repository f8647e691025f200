import { afterAll, describe, expect, test } from 'vitest';
import { WHOLE_PIPELINE } from '../support/pipeline.ts';
import { createScriptedProject, QUICK_FIX, REQUEST, result } from '../support/run.ts';
import { github } from '../trackers/fakes/github.ts';
import { asColleague, projectOn } from '../trackers/runs.ts';
import { choose, closeEditors, openEditor } from './client.ts';
import { runHook } from './hook.ts';

afterAll(closeEditors);

/** An editor whose person gives these answers in turn, and then approves. `run` carries a command to its end. */
async function editorWith(project, tasks, answers = [], args?) {
  const editor = await openEditor(project, { person: (form) => (answers.shift() ?? choose('Approve'))(form), args });
  return { ...editor, run: (command, text = '') => editor.follow(editor.call('start', { command, text }), tasks) };
}

describe.concurrent('from inside an editor', () => {
  test('a run is sent back, posted on its issue and pushed, each time only after a yes', async () => {
    const { project, fake, id, issue } = await projectOn(github);
    let reviews = 0;
    const answers = [];
    const editor = await editorWith(project, { ...QUICK_FIX, review: () => ++reviews && QUICK_FIX.review }, answers);
    await editor.run('run', '#42');
    expect(await editor.run('back', 'review')).toContain('Verified');
    expect(reviews).toBe(2);
    expect(await editor.call('start', { command: 'back', text: 'reveiw' })).toContain('review');

    answers.push(choose('No'), choose('No'));
    expect(await editor.call('start', { command: 'post', text: id })).toContain('did not agree');
    expect(await editor.call('start', { command: 'pr' })).toContain('did not agree');
    expect([issue.comments, fake.pulls, fake.git('branch', '--list', 'kairos/*')]).toEqual([[], [], '']);

    answers.push(choose('Yes'), choose('Yes'));
    await editor.run('post', id);
    expect(issue.comments.length).toBeGreaterThan(0);
    await editor.run('pr');
    expect(fake.pulls).toHaveLength(1);
    expect(fake.git('show', `kairos/${id}:src/math.js`)).toContain('a + b');
  });

  test("a pull request is reviewed, and its findings are printed before Claude Code's short form picks some", async () => {
    const { project, fake } = await projectOn(github);
    asColleague(project, fake.bare, 'double', { 'src/double.js': 'export const double = (a) => a * 3;\n' });
    const pull = fake.addPull({ branch: 'double', description: 'Doubles a number' });
    const finding = (description) => ({ file: 'src/double.js', line: 1, impact: 'high', description, fix: 'Use 2' });
    const review = result({ summary: 'Two.', findings: [finding('It triples'), finding('No test')] });
    const tasks = { ...WHOLE_PIPELINE, review };
    const picks = [() => ({ action: 'accept', content: { findings: 'I1' } })];
    const editor = await editorWith(project, tasks, picks, ['--plugin', project.home]);

    const text = await editor.follow(
      editor.call('start', { command: 'review', text: `#${pull.number}` }),
      tasks,
      /shown a report/,
    );
    expect(runHook(project, { hook_event_name: 'PostToolUse', tool_response: text }).systemMessage).toMatch(
      /I1.*It triples/,
    );
    expect(editor.forms).toEqual([]);
    await editor.follow(editor.call('next'), tasks);
    expect(pull.comments).toMatchObject([{ file: 'src/double.js', body: expect.stringContaining('It triples') }]);
  });

  test('each standalone agent leaves its artifact, and a request can come from a file', async () => {
    const project = await createScriptedProject({});
    const survey = { stack: 'Node', layout: 'src', patterns: 'none', conventions: 'ESM', testing: 'node:test' };
    const tasks = {
      ...WHOLE_PIPELINE,
      context: result({ summary: 'A sample.', ...survey }),
      retrospective: result({ summary: 'Smooth.', lessons: ['Mind the sign'] }),
      audit: result({ summary: 'Fine.', vulnerabilities: [] }),
    };
    project.write({ 'bug.md': REQUEST });
    const editor = await editorWith(project, tasks, [choose('Yes')]);
    const idOf = async (...command) => /(\S+): done/.exec(await editor.run(...command))[1];
    const id = await idOf('triage', '--file bug.md');
    expect(project.artifact('00c-bug-triage.md', id)).toContain('The wrong operator');
    expect(await editor.run('impact', 'Make add add')).toContain('add() subtracts.');
    await editor.run('context');
    expect(project.artifact('00-context.md', 'project_context')).toContain('A sample.');
    await editor.run('audit');
    expect(project.read('.kairos/_tech-debt.md')).toContain('Fine.');
    await editor.run('retro', id);
    expect(project.read('.kairos/_lessons.md')).toContain('Mind the sign');
    expect(await editor.run('improve')).toContain('the log has 1');
    expect(project.model.requests).toEqual([]);
  });
});
