import { expect, test } from 'vitest';
import { descendantsOf, stillRunning } from '../hosts/processes.ts';
import { createScriptedProject, QUICK_FIX, REQUEST, until } from '../support/run.ts';

test.each(['SIGKILL', 'SIGINT'])(
  'after %s during an agent call, resume repeats only that call, and no process lives on',
  async (signal) => {
    const implement = ({ call }) =>
      call === 0 ? [...QUICK_FIX.implement.slice(0, 2), { hang: true }] : QUICK_FIX.implement;
    const project = await createScriptedProject({ ...QUICK_FIX, implement });
    const engine = project.start(['run', REQUEST, '--areas', 'all', '--unattended']);
    await until(
      () => project.model.requests.some(({ task, turn }) => task === 'implement' && turn === 2),
      'the writer',
    );
    const children = descendantsOf(engine.child.pid);
    expect(children.length).toBeGreaterThan(0);
    engine.child.kill(signal);
    await engine.finished;
    await until(() => stillRunning(children).length === 0, 'the agent to end');

    const [before] = (await project.json('status')).runs;
    expect(before.state).toBe('interrupted');
    const after = await project.json('resume');
    expect(after).toMatchObject({ code: 0, state: 'done' });
    expect(project.tasks()).toEqual(['impact', 'implement', 'implement', 'review']);
    expect(before.costUsd).toBeGreaterThan(0);
    expect((await project.json('usage')).byRole['implementer-coder'].calls).toBe(2);
  },
);
