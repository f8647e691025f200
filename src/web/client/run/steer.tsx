import { useState } from 'preact/hooks';
import { label } from '../../../app/document/tone.ts';
import type { RunView } from '../../views/run.ts';
import { call, useAction } from '../api.ts';
import { Button, Card, Problem } from '../parts/basics.tsx';
import { runPath } from '../route.ts';
import { useStored } from '../stored.ts';

function GoBack({ id, phases }: { id: string; phases: string[] }) {
  const [phase, setPhase] = useState('');
  const { isBusy, error, perform } = useAction();
  return (
    <>
      <div class="actions">
        <select
          aria-label="Phase to go back to"
          value={phase}
          onChange={({ currentTarget }) => setPhase(currentTarget.value)}
        >
          <option value="">Go back to…</option>
          {phases.map((name) => (
            <option value={name}>{label(name)}</option>
          ))}
        </select>
        {phase && (
          <Button
            isBusy={isBusy}
            onPress={() => perform(() => call(runPath(id, 'back'), { phase }).then(() => setPhase('')))}
          >
            Go back
          </Button>
        )}
      </div>
      {phase && <small>This phase and all after it are done again. The spend stays, and the commits are saved.</small>}
      <Problem error={error} />
    </>
  );
}

/** One field serves telling and revising, so what is typed in it stays when the run finishes meanwhile. */
export function Steer({ view: { run, told, result, phasesBegun } }: { view: RunView }) {
  const { id, state } = run;
  const [{ text }, change, forget] = useStored(`words/${id}`, { text: '' });
  const { isBusy, error, perform } = useAction();
  const action = state === 'done' ? 'revise' : 'tell';
  if (state === 'done' && !result && !text) return null;
  return (
    <Card title="Steer">
      <div class="steer">
        {told.map((words) => (
          <small class="verbatim">You said: {words}</small>
        ))}
        <textarea
          rows={2}
          aria-label={action === 'tell' ? 'Tell the agents' : 'What should be revised?'}
          placeholder={action === 'tell' ? 'Tell the agents something as they work' : 'What should be revised?'}
          value={text}
          readOnly={isBusy}
          onInput={({ currentTarget }) => change({ text: currentTarget.value })}
        />
        <div class="actions">
          <Button
            key={action}
            isBusy={isBusy}
            onPress={() => perform(() => call(runPath(id, action), { text }).then(forget))}
          >
            {label(action)}
          </Button>
        </div>
        <Problem error={error} />
        {phasesBegun.length > 0 && <GoBack id={id} phases={phasesBegun} />}
      </div>
    </Card>
  );
}
