import { label } from '../../../app/document/tone.ts';
import type { RunView } from '../../views/run.ts';
import { Card, Elapsed } from '../parts/basics.tsx';

export function Now({ view: { agents, checking } }: { view: RunView }) {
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
                <span>{kind}</span> {kind === 'says' || kind === 'notes' ? <span>{text}</span> : <code>{text}</code>}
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
      </ul>
    </Card>
  );
}
