import { label, toneOf } from '../../../app/document/tone.ts';
import { spendOf } from '../../../engine/spend.ts';
import type { Chain } from '../../../flows/track/rules/chain.ts';
import { briefCost, formatCost, formatDollars } from '../../../lib/format.ts';
import type { RunView } from '../../views/run.ts';
import { useData } from '../api.ts';
import { Unsent } from '../gate/unsent.tsx';
import { useNow } from '../live.ts';
import { Ask } from '../parts/ask.tsx';
import { Ago, Card, isPartlyUnknown, percent, Problem } from '../parts/basics.tsx';
import { Evidence } from '../parts/evidence.tsx';
import { Icon } from '../parts/icon.tsx';
import { hrefOf, runPath } from '../route.ts';
import { Flow } from './flow.tsx';
import { Now } from './now.tsx';
import { Steer } from './steer.tsx';
import { Take } from './take.tsx';
import { TimelineCard } from './timeline.tsx';

const VERDICTS = { verified: 'Verified', unverified: 'Done, but unverified', reported: 'Done' };

/** What the run needs from a person, or how it ended. */
function Standing({ view: { run, result } }: { view: RunView }) {
  const { id, state, gates, outcome, error, hint, limit } = run;
  const now = useNow();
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
      {limit && (state === 'waiting' || state === 'running') && (
        <p class="notice waiting">
          {Date.parse(limit.until) > now
            ? `Waiting for a limit until ${new Date(limit.until).toLocaleString()}`
            : 'This limit should be over, and the run can go on'}
          : {limit.reason}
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
            {result && <Take run={run} result={result} />}
          </div>
        </div>
      )}
    </>
  );
}

function Cost({ view: { run, byRole } }: { view: RunView }) {
  const { budgetUsd } = run;
  const costUsd = spendOf(run);
  const costliest = Math.max(...byRole.map(spendOf)) || 1;
  return (
    <Card title="Cost">
      <p class="spent">
        <b>{briefCost(run)}</b> {budgetUsd && <span class="muted">of the {formatDollars(budgetUsd)} cap</span>}
      </p>
      {budgetUsd && (
        <div class={`meter ${costUsd >= budgetUsd ? 'bad' : costUsd > 0.8 * budgetUsd ? 'waiting' : 'active'}`}>
          <i style={{ width: percent(Math.min(costUsd / budgetUsd, 1)) }} />
        </div>
      )}
      {isPartlyUnknown(run) && (
        <small>
          {formatCost(run)}, which counts as {formatDollars(costUsd)} of the cap.
        </small>
      )}
      <ul class="shares">
        {byRole.map((role) => (
          <li>
            <span>{label(role.name)}</span>
            <div class="meter thin neutral">
              <i style={{ width: percent(spendOf(role) / costliest) }} />
            </div>
            <span class="figure">{briefCost(role)}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

/** A test that passes proves nothing while its signal is red. */
function TrackEvidence({ view: { run, proof } }: { view: RunView }) {
  const { data, error } = useData<Chain>(`${runPath(run.id, 'signals')}?head=${run.head ?? ''}`, null);
  if (!data) return <Problem error={error} />;
  const doubted = data.signals.filter(({ link, color }) => link === 'tests' && color === 'red');
  return <Evidence {...proof} doubts={Object.fromEntries(doubted.map(({ id, why = '' }) => [id, why]))} />;
}

export function Overview({ view }: { view: RunView }) {
  const { run, phases, timeline, proof, request } = view;
  return (
    <>
      <Standing view={view} />
      <Unsent run={run} />
      {request && request !== run.title && (
        <details class="card request">
          <summary>The whole request</summary>
          <p class="verbatim">{request}</p>
        </details>
      )}
      {phases.length > 0 && <Flow phases={phases} goal={run.goal} />}
      <div class="columns">
        <div class="stack">
          {run.state === 'running' && <Now view={view} />}
          <TimelineCard timeline={timeline} />
          {view.hasChain ? <TrackEvidence view={view} /> : <Evidence {...proof} />}
        </div>
        <div class="stack">
          <Steer view={view} />
          <Ask id={run.id} />
          <Cost view={view} />
        </div>
      </div>
    </>
  );
}
