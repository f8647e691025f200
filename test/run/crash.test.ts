import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { createScriptedProject, QUICK_FIX, REQUEST, until } from '../support/run.ts';

function processes() {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat='], { encoding: 'utf8' }).trim().split('\n');
  return rows.map((row) => row.trim().split(/\s+/)).filter(([, , state]) => !state.startsWith('Z'));
}
const descendants = (pid, all = processes()) =>
  all.flatMap(([child, parent]) => (parent === String(pid) ? [child, ...descendants(child, all)] : []));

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
    const children = descendants(engine.child.pid);
    expect(children.length).toBeGreaterThan(0);
    engine.child.kill(signal);
    await engine.finished;
    await until(() => processes().every(([pid]) => !children.includes(pid)), 'the agent to end');

    const [before] = (await project.json('status')).runs;
    expect(before.state).toBe('interrupted');
    const after = await project.json('resume');
    expect(after).toMatchObject({ code: 0, state: 'done' });
    expect(project.tasks()).toEqual(['impact', 'implement', 'implement', 'review']);
    expect(before.costUsd).toBeGreaterThan(0);
    expect((await project.json('usage')).byRole['implementer-coder'].calls).toBe(2);
  },
);
