import { setImmediate } from 'node:timers/promises';
import { afterAll, expect, test, vi } from 'vitest';
import { openBatch, runHere } from '../../src/app/batch/batch.ts';
import { openInbox } from '../../src/engine/inbox.ts';
import { runPaths } from '../../src/engine/layout.ts';
import { acquireLock } from '../../src/engine/lock.ts';
import { openMailbox } from '../../src/fleet/worker/mailbox.ts';
import { drive, withSession } from '../../src/flows/drive.ts';
import { AN_AGENT, closeEditors, openEditor } from '../editor/client.ts';
import { createScriptedProject, QUICK_FIX, REQUEST, RUN } from '../support/run.ts';

afterAll(closeEditors);
afterAll(() => void vi.unstubAllEnvs());

async function atStartGate() {
  const project = await createScriptedProject(QUICK_FIX);
  await project.json('batch', REQUEST, '--areas', 'all');
  vi.stubEnv('HOME', project.home);
  return project;
}

test('a paused run whose holder is still tidying up is waited for, not refused', async () => {
  const project = await atStartGate();
  const release = await acquireLock(runPaths(project.repo, RUN).lock);
  // The first try at the lock is made before the call returns.
  const state = withSession(project.repo, RUN, [], async ({ record }) => record.state);
  release();
  expect(await state).toBe('waiting');
});

test('a run that is sent back while its holder waits at a gate is running again', async () => {
  const project = await atStartGate();
  const editor = await openEditor(project);
  await editor.call('start', { command: 'resume' });
  expect((await project.json('resume')).error).toContain('open in another process');
  expect(await project.json('back', 'impact')).toMatchObject({ code: 0, state: 'running' });
  await editor.follow(editor.call('next'), {}, AN_AGENT);
  expect((await project.json('status', RUN)).state).toBe('running');
});

test('of two that send a run back at once, the second finds its job done', async () => {
  const project = await atStartGate();
  openInbox(project.repo, RUN).send({ type: 'back', phase: 'impact' });
  expect(await project.json('back', 'impact')).toMatchObject({ code: 3, gates: [{ id: 'start' }] });
  expect(project.tasks()).toEqual(['impact', 'impact']);
});

test('a revision is refused, not dropped, where the run is no longer finished', async () => {
  const project = await atStartGate();
  const before = project.journal();
  await expect(drive(project.repo, RUN, {}, { flow: 'revise', input: {} })).rejects.toThrow('reopened');
  expect(project.journal()).toEqual(before);
});

test('a batch leaves a run that is stopped while the batch waits for its lock', async () => {
  const { repo } = await atStartGate();
  const batch = await openBatch(repo, [REQUEST], {});
  let moving = Promise.resolve();
  await withSession(repo, RUN, [], async (session) => {
    session.append({ type: 'paused', state: 'interrupted' });
    moving = runHere(batch, { parallel: 1, signal: new AbortController().signal, onSettled() {} });
    await setImmediate();
    session.append({ type: 'paused', state: 'stopped' });
  });
  await moving;
  expect(batch.entries).toMatchObject([{ run: { state: 'stopped' } }]);
});

test("a worker wakes a stopped run for a person's message, and not for a batch's", async () => {
  const project = await atStartGate();
  await project.json('stop');
  const mailbox = openMailbox({ fleet: { repo: project.repo }, name: 'worker' }, RUN);
  const message = { hasParcel: false, answers: {}, wakes: true };
  await mailbox.receive({ ...message, id: 'batch', pool: 'night' });
  expect([mailbox.hasUnread({ gates: [] }), Boolean(mailbox.takeInstructions().wakes)]).toEqual([false, false]);
  await mailbox.receive({ ...message, id: 'resume' });
  expect(mailbox.takeInstructions().wakes).toBe(true);
});
