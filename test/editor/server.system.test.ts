import { afterAll, describe, expect, test } from 'vitest';
import { createScriptedProject, QUICK_FIX, REQUEST, RUN, SAMPLE, until } from '../support/run.ts';
import { github } from '../trackers/fakes/github.ts';
import { projectOn } from '../trackers/runs.ts';
import { AN_AGENT, briefings, choose, closeEditors, openEditor, start } from './client.ts';
import { agentsIn } from './obedient.ts';

afterAll(closeEditors);

const withPipeline = (...lines) => `${REQUEST}\n\n## KAIROS Pipeline\n${lines.join('\n')}`;

describe.concurrent('a run inside an editor', () => {
  test('waits for a terminal where there are no forms, and goes back and forth between the two', async () => {
    const project = await createScriptedProject(QUICK_FIX);
    await project.run();
    const editor = await openEditor(project);
    expect(await editor.call('start', { command: 'resume' })).toContain(`kairos approve --run ${RUN}`);
    await project.kairos('approve');
    await editor.follow(editor.call('next'), QUICK_FIX, /code-reviewer-agent, with/);
    process.kill(editor.pid, 'SIGKILL');
    await until(() => briefings(project).length === 0, 'the briefing to go');

    expect(await project.json('resume', '--unattended')).toMatchObject({ state: 'done' });
    expect(project.tasks()).toEqual(['impact', 'review']);
  });

  test('says at the end that nothing was posted on the issue', async () => {
    const { project, id, issue } = await projectOn(github);
    const editor = await openEditor(project, { person: choose('Approve') });
    expect(await editor.follow(start(editor, '#42'), QUICK_FIX)).toContain(`"post ${id}"`);
    expect(issue.comments).toEqual([]);
  });

  test("names a wave's agents together, and runs a role that is routed elsewhere directly", async () => {
    const project = await createScriptedProject(QUICK_FIX, {
      ...SAMPLE,
      '.kairos-cfg/config': 'model.code-reviewer: haiku\n',
    });
    project.git('checkout', '-qb', 'work');
    project.write({ 'src/math.js': 'export const add = (a, b) => a + b;\n' });
    project.commit();
    const editor = await openEditor(project, { person: choose('Approve') });
    const request = withPipeline('- [x] code-reviewer', '- [x] security-reviewer', '- [x] test-verifier');
    const wave = agentsIn(await editor.follow(start(editor, request), {}, AN_AGENT));
    expect(new Set(wave.map(({ agent }) => agent))).toEqual(
      new Set(['security-reviewer-agent', 'test-verifier-agent']),
    );
    await until(() => project.model.requests.length > 0, 'the direct call');
    expect(project.model.requests[0]).toMatchObject({ role: 'code-reviewer', model: expect.stringContaining('haiku') });
  });

  test('counts calls against the cap where the editor gives no figures', async () => {
    const project = await createScriptedProject({}, { ...SAMPLE, '.kairos-cfg/config': 'budget: 0.5\n' });
    const person = (form) => choose(form.message.includes('cap reached') ? 'Stop' : 'Approve')(form);
    const editor = await openEditor(project, { person });
    expect(await editor.follow(start(editor), QUICK_FIX)).toContain('stopped');
    expect(editor.forms.at(-1).message).toContain('$0.50 of its $0.50 cap');
  });

  test("starts a track's capability on its own model", async () => {
    const project = await createScriptedProject({});
    await project.kairos('install', 'claude', '--copy');
    const editor = await openEditor(project, { person: choose('Approve'), args: [] });
    const reply = await editor.follow(editor.call('start', { command: 'track:start', text: REQUEST }), {}, AN_AGENT);
    expect(agentsIn(reply)).toMatchObject([{ agent: 'adr-editor', model: 'opus' }]);
    expect(project.read('.claude/agents/adr-editor.md')).toContain('model: opus');
  });
});
