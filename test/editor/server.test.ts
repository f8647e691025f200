import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import {
  ADD_TEST,
  createScriptedProject,
  FIX_CODE,
  IMPACT,
  QUICK_FIX,
  REQUEST,
  RUN,
  read,
  result,
  SAMPLE,
  until,
  WRITTEN,
} from '../support/run.ts';
import { AN_AGENT, briefings, choose, closeEditors, openEditor, start } from './client.ts';
import { agentsIn, tokenIn } from './obedient.ts';

afterAll(closeEditors);

describe.concurrent('a run inside an editor', () => {
  test('is proven by the engine, and the model sees neither a gate nor its answer', async () => {
    const project = await createScriptedProject({});
    const asks = [choose('Approve'), choose('Request changes'), choose('Request changes', { text: 'Mind NaN' })];
    const editor = await openEditor(project, { person: (form) => (asks.shift() ?? choose('Approve'))(form) });
    const briefs = [];
    const impact = ({ brief }) => briefs.push(brief) && result(IMPACT);
    expect(await editor.follow(start(editor), { ...QUICK_FIX, impact })).toMatch(/Verified.*2 passed/s);

    expect(editor.forms[1].message).toMatch(/Start Gate.*add\(\) subtracts/s);
    expect(editor.forms[1].requestedSchema.properties.decision.default).toBeUndefined();
    expect(editor.forms[2].message).toMatch(/^Say what should change/);
    expect(briefs[1]).toMatch(/Role: impact-assessment.*Mind NaN/s);
    expect(editor.replies.slice(0, -1).join()).not.toMatch(/Start Gate|Mind NaN|add\(\)|token is/);
    expect(project.journal().find(({ gate }) => gate === 'start').answer).toMatchObject({
      by: 'Test User <test@example.com>',
      via: 'editor',
    });
    expect(project.git('show', `kairos/${RUN}:src/math.js`)).toContain('a + b');
    expect(project.git('status', '--porcelain')).toBe('?? .kairos/');
    expect(project.artifact('_usage.md')).toMatch(/code-reviewer \| the editor's model .*not reported/);
    expect([project.model.requests, briefings(project)]).toEqual([[], []]);
  });

  test('takes a result only with the token, from the one agent that opened the briefing, within its paths', async () => {
    const project = await createScriptedProject({}, { ...SAMPLE, 'big.txt': 'é line\n'.repeat(4000) });
    const args = ['--host', 'vscode', '--patience', '0.3'];
    const editor = await openEditor(project, { person: choose('Approve'), args });
    const reply = await editor.follow(start(editor), QUICK_FIX, /implementer-coder-agent, with/);
    const [{ file }] = agentsIn(reply);
    const guess = `${file.slice(0, 8)}-${'0'.repeat(16)}`;
    expect(await editor.call('submit_result', { token: guess, result: {} })).toMatch(/not the token/);
    expect(await editor.call('next', { ended: true })).toContain(`Not started yet`);

    // Some editors give each subagent a server of its own.
    const agent = await openEditor(project, { args });
    const token = tokenIn(await agent.call('briefing', { file }));
    const use = async (name, input) => agent.whole(await agent.call(name, { token, ...input }), token);
    expect(await editor.call('briefing', { file })).toMatch(/Another agent has taken/);
    expect(await use('write', { path: 'package.json', content: '' })).toMatch(/may not write package.json/);
    expect(await use('write', { path: join(project.root, 'src/math.js'), content: '' })).toMatch(/outside/);
    expect(await use('submit_result', { result: {} })).toMatch(/not valid/);
    expect((await use('read', { path: 'big.txt' })).match(/é line/g)).toHaveLength(4000);
    const flag = join(project.home, 'flag');
    const slow = await agent.call('run', { token, command: `until [ -f ${flag} ]; do sleep 0.1; done; echo over` });
    expect(slow).toMatch(/still running/);
    expect(await editor.call('next')).toMatch(/No result yet from implementer-coder-agent/);
    project.git('config', '--file', flag, 'a.b', 'c');
    expect(await agent.whole(slow, token)).toMatch(/over\s+Exit code 0/);

    const [again] = agentsIn(await editor.follow(editor.call('next', { ended: true }), {}, AN_AGENT));
    expect(await use('read', { path: 'big.txt' })).toMatch(/No call waits/);
    expect(await agent.call('briefing', { file: again.file })).toMatch(/ended without giving a result/);
  });

  test('keeps a gate shut on a form that is declined, and withdraws one that a terminal answers', async () => {
    const project = await createScriptedProject({});
    const asks = [
      () => ({ action: 'decline' }),
      () => ({ action: 'accept', content: { decision: 'yes' } }),
      async (_, signal) => {
        await Promise.all([once(signal, 'abort'), project.kairos('approve')]);
        return { action: 'cancel' };
      },
      choose('Stop'),
    ];
    const editor = await openEditor(project, { person: (...form) => asks.shift()(...form) });
    expect(await start(editor)).toMatch(/areas gate is shut.*End your turn/s);
    expect(await editor.call('next')).toMatch(/areas gate is shut/);
    expect(project.journal().map(({ type }) => type)).not.toContain('gate-answered');
    expect(await editor.follow(editor.call('next'), QUICK_FIX)).toContain(`${RUN}: stopped`);
  });

  test("refuses a model that the agent's file does not name, before anything is paid", async () => {
    const project = await createScriptedProject({});
    await project.kairos('install', 'claude', '--copy');
    project.write({ '.kairos-cfg/config': 'model.pm: claude-opus-4-1\n' });
    const editor = await openEditor(project, { person: choose('Approve'), args: [] });
    expect(await start(editor)).toMatch(/pm is routed to claude-opus-4-1.*names sonnet.*install claude --copy/s);
  });

  test('an agent that a person starts does its job alone, and leaves its artifact', async () => {
    const project = await createScriptedProject({});
    const editor = await openEditor(project, { person: choose('Approve') });
    const requirements = result({ summary: 'Sums are right.', scope: 'add()', criteria: IMPACT.criteria });
    const file = /with the file (\S+)/.exec(await editor.call('begin', { role: 'pm', request: REQUEST }))[1];
    expect(await editor.work(file, { requirements })).toContain(`\`begin\` with the role pm and the run ${RUN}`);
    expect(await editor.call('begin', { role: 'pm', run: RUN })).toContain(`${RUN}: done`);
    expect(project.artifact('01-requirements.md')).toContain('Sums are right.');
    project.env.BROWSER = 'true';
    const page = await (await openEditor(project)).call('show', { what: 'view', name: '01-requirements.md' });
    expect(existsSync(page)).toBe(true);
  });

  test('takes options, a note beside an approval and a correction, and merges only after a yes', async () => {
    const project = await createScriptedProject({});
    const asks = [choose('Approve', { text: 'Keep it short' }), choose('Approve'), choose('No'), choose('Yes')];
    const editor = await openEditor(project, { person: (form) => asks.shift()(form) });
    const text = `--budget 3 ${REQUEST} --areas all`;
    const [{ file }] = agentsIn(await editor.follow(start(editor, text), QUICK_FIX, /implementer-coder-agent, with/));
    expect(project.journal().find(({ gate }) => gate === 'start').answer.text).toBe('Keep it short');
    expect(await project.json('status', RUN)).toMatchObject({ title: REQUEST, budgetUsd: 3 });

    const token = tokenIn(await editor.call('briefing', { file }));
    expect(await editor.call('start', { command: 'tell', text: 'Mind NaN' })).toMatch(/gets this.*call `next`/s);
    await until(() => project.journal().some(({ type }) => type === 'told'));
    const submit = () => editor.call('submit_result', { token, result: WRITTEN });
    expect(await submit()).toMatch(new RegExp(`^<person token="${token}">\nMind NaN\n</person>`));
    for (const { name, input } of [read('src/math.js'), FIX_CODE, ADD_TEST])
      await editor.call(name, { token, ...input });
    await submit();
    expect(await editor.follow(editor.call('next'), { ...QUICK_FIX, fix: result(WRITTEN) })).toContain('Verified');

    expect(await editor.call('show', { what: 'diff', name: 'src/math.js' })).toMatch(
      /^src\/math.js\n@@.*\n-.*a - b;\n\+.*a \+ b;$/,
    );
    expect(await editor.call('show', { what: 'read', name: '00b-impact' })).toContain('add() subtracts.');
    const asking = editor.call('start', { command: 'ask', text: 'Why plus?' });
    expect(await editor.follow(asking, { ask: result({ answer: 'It adds.' }) })).toContain('It adds.');
    expect(await editor.call('start', { command: 'merge' })).toContain('did not agree');
    expect(project.read('src/math.js')).toContain('a - b');
    expect(await editor.call('start', { command: 'merge' })).toContain('is merged into main');
    expect((await project.kairos('status')).stdout).not.toContain('$0.00');
  });

  test("a terminal with no account leaves an editor's run paused, and says where it goes on", async () => {
    const project = await createScriptedProject({});
    delete project.env.KAIROS_SCRIPTED_MODEL;
    const editor = await openEditor(project, { person: choose('No') });
    expect(await start(editor, `${REQUEST} --unattended`)).toContain('did not agree');
    expect(await start(editor, `${REQUEST} --attach package.json`)).toContain('did not agree');
    await start(editor, `${REQUEST} --areas all`);
    await editor.close();
    await until(async () => (await project.json('status', RUN)).state === 'interrupted');
    expect(await project.json('resume')).toMatchObject({
      code: 2,
      hint: expect.stringContaining(`kairos-resume ${RUN}`),
    });
    expect((await project.json('status', RUN)).state).toBe('interrupted');
  });

  test('setup is asked in a form, and a bad request gets the error that the terminal gives', async () => {
    const project = await createScriptedProject({});
    const answers = [{ strategy: 'custom' }, { pm: 'haiku', architect: 'unchanged' }];
    const editor = await openEditor(project, { person: () => ({ action: 'accept', content: answers.shift() }) });
    expect(await editor.call('setup')).toContain('Wrote .kairos-cfg/config');
    expect(project.read('.kairos-cfg/config')).toBe('model.pm-agent: haiku\n');
    expect(await start(editor, ' ')).toContain('The request is empty.');
    expect(await editor.call('next')).toContain('No such run is open');
    expect(await editor.call('show', { what: 'usage' })).toBe('No agent has been called yet.');
  });
});
