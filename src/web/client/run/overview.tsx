import type { RunSummary } from '../../../engine/summary.ts';
import { formatCost, formatDollars } from '../../../lib/format.ts';
import { label, toneOf } from '../../../app/document/tone.ts';
import type { RunView } from '../../views/run.ts';
import { Ago, Card, isPartlyUnknown, Problem, percent } from '../parts/basics.tsx';
import { Evidence } from '../parts/evidence.tsx';
import { Icon } from '../parts/icon.tsx';
import { hrefOf } from '../route.ts';
import { Flow } from './flow.tsx';
import { Now } from './now.tsx';
import { TimelineCard } from './timeline.tsx';

const VERDICTS = { verified: 'Verified', unverified: 'Done, but unverified', reported: 'Done' };

/** What the run needs from a person, or how it ended. */
function Standing({ run: { id, state, gates, outcome, error, hint, limit } }: { run: RunSummary }) {
  return (
    <>
      {gates.map(({ key, title, openedAt }) => (
        <div key={key} class="notice waiting callout">
          <span class="emblem">
            <Icon name="gate" />
          </span>
          <p class="what">
            <b>{title}</b>
            <span class="muted">
              Waits for your decision. Opened <Ago at={openedAt} />.
            </span>
          </p>
          <a class="button primary" href={hrefOf(id, 'gates', key)} aria-label={`Decide: ${title}`}>
            Decide <Icon name="arrow" />
          </a>
        </div>
      ))}
      {error && <Problem error={{ message: error, hint }} />}
      {limit && (
        <p class="notice waiting">
          Waiting for a limit until {new Date(limit.until).toLocaleString()}: {limit.reason}
        </p>
      )}
      {(state === 'stopped' || state === 'interrupted') && (
        <p class="notice neutral">This run was {state}. All that it has done is kept, and Resume goes on from there.</p>
      )}
      {outcome && (
        <div class={`notice callout ${outcome.findings ? 'waiting' : toneOf(outcome.result)}`}>
          <span class="emblem">
            <Icon name={outcome.result === 'unverified' || outcome.findings ? 'alert' : 'check'} />
          </span>
          <div class="what">
            <b>{VERDICTS[outcome.result]}</b>
            {outcome.lines.map((line) => (
              <span class="verbatim">{line}</span>
            ))}
            {outcome.result !== 'reported' && (
              <span class="muted">
                Take it with <code class="command">kairos merge {id}</code>
              </span>
            )}
          </div>
        </div>
      )}
    </>
  );
}

function Cost({ view: { run, byRole } }: { view: RunView }) {
  const { costUsd, budgetUsd } = run;
  const costliest = byRole[0]?.costUsd || 1;
  return (
    <Card title="Cost">
      <p class="spent">
        <b>{formatDollars(costUsd)}</b> {budgetUsd && <span class="muted">of the {formatDollars(budgetUsd)} cap</span>}
      </p>
      {budgetUsd && (
        <div class={`meter ${costUsd >= budgetUsd ? 'bad' : costUsd > 0.8 * budgetUsd ? 'waiting' : 'active'}`}>
          <i style={{ width: percent(Math.min(costUsd / budgetUsd, 1)) }} />
        </div>
      )}
      {isPartlyUnknown(run) && <small>Not counted: {formatCost({ ...run, costUsd: 0 })}.</small>}
      <ul class="shares">
        {byRole.map((role) => (
          <li>
            <span>{label(role.name)}</span>
            <div class="meter thin neutral">
              <i style={{ width: percent(role.costUsd / costliest) }} />
            </div>
            <span class="figure">{formatDollars(role.costUsd)}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function Overview({ view }: { view: RunView }) {
  const { run, phases, timeline, proof } = view;
  return (
    <>
      <Standing run={run} />
      {phases.length > 0 && <Flow phases={phases} goal={run.goal} />}
      <div class="columns">
        <div class="stack">
          {run.state === 'running' && <Now view={view} />}
          <TimelineCard timeline={timeline} />
          <Evidence {...proof} />
        </div>
        <Cost view={view} />
      </div>
    </>
  );
}
