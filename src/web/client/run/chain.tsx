import { useState } from 'preact/hooks';
import {
  type Chain,
  type Color,
  describeColors,
  LINKS,
  type Signal,
  worstOf,
} from '../../../flows/track/rules/chain.ts';
import { label, type Tone } from '../../../app/document/tone.ts';
import { useData } from '../api.ts';
import { Badge, Load } from '../parts/basics.tsx';
import { Icon, type IconName } from '../parts/icon.tsx';
import { runPath } from '../route.ts';

const LOOKS: Record<Color, [Tone, IconName]> = {
  blue: ['active', 'check'],
  yellow: ['waiting', 'alert'],
  red: ['bad', 'cross'],
};

const keyOf = ({ link, id }: Signal) => `${link} ${id}`;

/** A signal, all that it rests on and all that rests on it. Of signals that share an id, the earliest is meant. */
function traced(signals: Signal[], picked: Signal): Set<Signal> {
  const byId = new Map(signals.toReversed().map((signal) => [signal.id, signal]));
  const groundsOf = ({ restsOn }: Signal) => restsOn.flatMap((id) => byId.get(id) ?? []);
  const upstream = new Set([picked]);
  for (const signal of upstream) for (const ground of groundsOf(signal)) upstream.add(ground);
  const downstream = new Set([picked]);
  for (const signal of signals) if (groundsOf(signal).some((ground) => downstream.has(ground))) downstream.add(signal);
  return new Set([...upstream, ...downstream]);
}

function Links({ chain: { signals, color } }: { chain: Chain }) {
  const [pickedKey, pick] = useState<string>();
  const picked = signals.find((signal) => keyOf(signal) === pickedKey);
  const lit = picked && traced(signals, picked);
  return (
    <section class="stack" aria-label="Signal chain">
      <p class="headline">
        <Badge tone={LOOKS[color][0]}>{describeColors(signals)}</Badge>
        <span class="muted" role="status">
          {picked && lit
            ? `${lit.size} of ${signals.length} signals are tied to ${picked.id}.`
            : 'Pick a signal to see what it rests on, and what rests on it.'}
        </span>
      </p>
      <ol class="chain">
        {Object.entries(LINKS).map(([link, ties]) => {
          const own = signals.filter((signal) => signal.link === link);
          return (
            <li>
              <header class={own.length > 0 ? LOOKS[worstOf(own)][0] : 'neutral'}>
                <h2>{label(link)}</h2>
                <small>{ties}</small>
              </header>
              {own.map((signal) => (
                <button
                  type="button"
                  class={`signal ${LOOKS[signal.color][0]} ${lit ? (lit.has(signal) ? 'lit' : 'unlit') : ''}`}
                  aria-pressed={signal === picked}
                  onClick={() => pick(signal === picked ? undefined : keyOf(signal))}
                >
                  <code>
                    <Icon name={LOOKS[signal.color][1]} title={signal.color} /> {signal.id}
                  </code>
                  <span>{signal.text}</span>
                  {signal.tests?.map((test) => (
                    <small>{test}</small>
                  ))}
                  {signal.why && <small class="toned sentence">{signal.why}</small>}
                </button>
              ))}
              {own.length === 0 && <small>Nothing here yet.</small>}
            </li>
          );
        })}
      </ol>
    </section>
  );
}

/** The chain is read from git, so it changes only with the run's `head`. */
export function SignalChain({ id, head = '' }: { id: string; head?: string }) {
  return (
    <Load from={useData<Chain>(`${runPath(id, 'signals')}?head=${head}`, null)} level={2}>
      {(chain) => <Links chain={chain} />}
    </Load>
  );
}
