import { useState } from 'preact/hooks';
import { label } from '../../../app/document/tone.ts';
import type { SentAnswer } from '../../server/actions.ts';
import { CONFLICT } from '../../statuses.ts';
import type { GateView, Showing } from '../../views/gate.ts';
import { call, Refusal, useData } from '../api.ts';
import { Ago, Empty, Load } from '../parts/basics.tsx';
import { goTo, hrefOf, runPath } from '../route.ts';
import { GateBody } from './body.tsx';
import { Unsent } from './unsent.tsx';

const ANSWERED = { approve: 'Approved', changes: 'Changes were requested', skip: 'Approved with a skip' };

/** Why an answer was refused, on its way to the page of the gate that is open now. */
let carried: { key: string; refusal: string } | undefined;

function Closed({ view: { run, answer } }: { view: GateView }) {
  const [next] = run.gates;
  return (
    <>
      <p>
        {answer
          ? `${ANSWERED[answer.choice]} by ${answer.by.replace(/ <.*/, '')}, from the ${answer.via}.`
          : `The run is ${run.state}.`}
      </p>
      <a class="button primary" href={next ? hrefOf(run.id, 'gates', next.key) : hrefOf(run.id)}>
        {next ? `Next gate: ${next.title}` : 'Go to the run'}
      </a>
    </>
  );
}

/** The page stays on the version of the gate that the person began to read, so they never answer one they have not seen. */
function Gate({ view, gateKey }: { view: GateView; gateKey: string }) {
  const { run } = view;
  const path = runPath(run.id, 'gates', gateKey);
  const [showing, setShowing] = useState<Showing | undefined>(view.showing);
  const [refusal, setRefusal] = useState(carried?.key === gateKey ? carried.refusal : undefined);
  if (!showing && view.showing) setShowing(view.showing);
  if (!showing) {
    return (
      <Empty icon="gate" title="This gate is not open" level={1}>
        <Closed view={view} />
        <Unsent run={run} />
      </Empty>
    );
  }

  async function showAfresh(reason: string): Promise<void> {
    const fresh = await call<GateView>(path);
    const next = fresh.showing ? undefined : fresh.run.gates[0];
    carried = next && { key: next.key, refusal: reason };
    if (next) return goTo(hrefOf(run.id, 'gates', next.key));
    setShowing(fresh.showing ?? showing);
    setRefusal(reason);
    scrollTo(0, 0);
  }

  /** Whether the answer was taken. */
  async function send(answer: Omit<SentAnswer, 'seen'>): Promise<boolean> {
    try {
      await call(path, { ...answer, seen: showing?.version });
      return true;
    } catch (error) {
      if (!(error instanceof Refusal) || error.status !== CONFLICT) throw error;
      await showAfresh(error.message);
      return false;
    }
  }

  return (
    <div class="stack">
      <header>
        <p class="crumb">
          <a href={hrefOf(run.id)}>{run.title}</a>
        </p>
        <div class="headline">
          <h1>{showing.gate.title}</h1>
          <span class={`badge ${view.showing ? 'waiting' : 'neutral'}`}>
            {view.showing ? 'Waits for you' : 'Closed'}
          </span>
        </div>
        <p class="meta">
          <span>
            Opened <Ago at={showing.gate.openedAt} />
          </span>
          {showing.gate.next && (
            <span>Next: {/\s/.test(showing.gate.next) ? showing.gate.next : label(showing.gate.next)}</span>
          )}
          {showing.hasChain && <a href={hrefOf(run.id, 'signals')}>Signal chain</a>}
          {showing.gate.asksBecause && <span>Asks because {showing.gate.asksBecause}</span>}
        </p>
      </header>
      {refusal && (
        <p class="notice bad" role="alert">
          <b>Your answer was not taken.</b> {refusal} {view.showing && 'Here is what stands now.'}
        </p>
      )}
      <Unsent run={run} gate={view.showing && showing.gate} />
      <GateBody run={run} showing={showing} send={send} closed={!view.showing && <Closed view={view} />} />
    </div>
  );
}

export function GatePage({ id, gateKey }: { id: string; gateKey: string }) {
  return (
    <Load from={useData<GateView>(runPath(id, 'gates', gateKey), id)}>
      {(view) => <Gate view={view} gateKey={gateKey} />}
    </Load>
  );
}
