import { plural } from '../../../lib/format.ts';
import { SEVERITIES } from '../../../engine/rows.ts';
import type { Inbox } from '../../views/lists.ts';
import { Ago, Badge, Card, Empty } from '../parts/basics.tsx';
import { Icon } from '../parts/icon.tsx';
import { RunRows } from '../parts/run-rows.tsx';
import { hrefOf } from '../route.ts';

function WaitingGate({ gate }: { gate: Inbox['gates'][number] }) {
  const { run, key, title, lead, rows, checks, questions, openedAt } = gate;
  return (
    <a class="waiting-gate" href={hrefOf(run.id, 'gates', key)}>
      <span class="emblem waiting">
        <Icon name="gate" />
      </span>
      <span class="what">
        <small>
          <span class="toned waiting">{title}</span> · <Ago at={openedAt} />
        </small>
        <b>{run.title}</b>
        {lead && <span class="muted">{lead}</span>}
      </span>
      <span class="badges">
        {SEVERITIES.filter((impact) => rows[impact] > 0).map((impact) => (
          <Badge tone={impact}>
            {rows[impact]} {impact}
          </Badge>
        ))}
        {questions > 0 && <Badge tone="active">{plural(questions, 'question')}</Badge>}
        {checks.failed > 0 && <Badge tone="bad">{plural(checks.failed, 'failed check')}</Badge>}
        {checks.all > 0 && checks.failed === 0 && <Badge tone="good">checks pass</Badge>}
      </span>
      <Icon name="chevron" />
    </a>
  );
}

export function InboxPage({ inbox: { runs, waiting, gates, working, halted, finished } }: { inbox: Inbox }) {
  if (runs === 0) {
    return (
      <Empty icon="gate" title="No runs yet" level={1}>
        <p>
          Say what you want built or fixed. Agents do the work on a branch, and each decision comes back to you here.
        </p>
        <a class="button primary" href="#/new">
          Start a run
        </a>
      </Empty>
    );
  }
  const groups = { 'Under way': working, 'Needs a restart': halted, 'Recently finished': finished };
  return (
    <div class="stack narrow">
      <header>
        <h1>Inbox</h1>
        {waiting > 0 && <p class="muted">{waiting === 1 ? '1 gate waits' : `${waiting} gates wait`} for you.</p>}
      </header>
      {waiting === 0 ? (
        <Empty icon="check" title="Nothing waits for you">
          <p>A gate appears here as soon as a run needs a decision.</p>
        </Empty>
      ) : (
        <ul class="card flush rows" aria-label="Gates that wait">
          {gates.map((gate) => (
            <li key={gate.run.id + gate.key}>
              <WaitingGate gate={gate} />
            </li>
          ))}
        </ul>
      )}
      {waiting > gates.length && (
        <p class="muted">And {waiting - gates.length} newer ones, which you can find under Runs.</p>
      )}
      {Object.entries(groups).map(
        ([title, rows]) =>
          rows.length > 0 && (
            <Card key={title} title={title} flush>
              <RunRows rows={rows} />
            </Card>
          ),
      )}
    </div>
  );
}
