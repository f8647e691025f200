import { useState } from 'preact/hooks';
import { label } from '../../../app/document/tone.ts';
import type { RunView } from '../../views/run.ts';
import { call, useAction } from '../api.ts';
import { Card, Elapsed, Problem } from '../parts/basics.tsx';
import { runPath } from '../route.ts';

function Tell({ id, told }: { id: string; told: string[] }) {
  const [text, setText] = useState('');
  const { isBusy, error, perform } = useAction();
  function send(event: Event): void {
    event.preventDefault();
    perform(() => call(runPath(id, 'tell'), { text }).then(() => setText('')));
  }
  return (
    <li class="tell">
      {told.map((words) => (
        <small>You said: {words}</small>
      ))}
      <form onSubmit={send}>
        <input
          required
          aria-label="Tell the agents"
          placeholder="Tell the agents something as they work"
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
        <button type="submit" class="button" aria-busy={isBusy}>
          Tell
        </button>
      </form>
      <Problem error={error} />
    </li>
  );
}

export function Now({ view: { run, agents, checking, told } }: { view: RunView }) {
  const isBetweenAgents = agents.length === 0 && checking.length === 0;
  return (
    <Card title="Working now" flush>
      <ul class="rows">
        {agents.map(({ step, role, model, startedAt, actions }) => (
          <li key={step} class="agent">
            <p>
              <i class="dot pulse active" /> <b>{label(role)}</b> <small>{model}</small>
              <small class="figure">
                <Elapsed since={startedAt} />
              </small>
            </p>
            {actions.map(({ kind, text }) => (
              <p class="action">
                <span>{kind}</span> {kind === 'says' ? <span>{text}</span> : <code>{text}</code>}
              </p>
            ))}
          </li>
        ))}
        {(isBetweenAgents ? ['Preparing the next step'] : checking).map((name) => (
          <li key={name} class="agent">
            <p>
              <i class="dot pulse active" /> <b>Kairos</b> <small>{name}</small>
            </p>
          </li>
        ))}
        <Tell key="tell" id={run.id} told={told} />
      </ul>
    </Card>
  );
}
