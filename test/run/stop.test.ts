import { expect, test } from 'vitest';
import { openInbox } from '../../src/engine/inbox.ts';
import { createScriptedProject, QUICK_FIX, REQUEST, RUN, until } from '../support/run.ts';

test('a run stays stopped when its holder has gone before `stop` looks again', async () => {
  const implement = ({ call }) => (call === 0 ? { hang: true } : QUICK_FIX.implement);
  const project = await createScriptedProject({ ...QUICK_FIX, implement });
  const holder = project.start(['run', REQUEST, '--areas', 'all', '--unattended']);
  await until(() => project.tasks().includes('implement'), 'the writer');

  holder.child.kill('SIGSTOP');
  const stop = project.start(['stop', '--json']);
  await until(() => openInbox(project.repo, RUN).messages().length > 0, 'the stop to be sent');
  stop.child.kill('SIGSTOP');
  holder.child.kill('SIGCONT');
  await holder.finished;
  stop.child.kill('SIGCONT');

  expect((await stop.finished).json.state).toBe('stopped');
  expect(project.tasks()).toEqual(['impact', 'implement']);
  expect((await project.json('resume')).state).toBe('done');
});
