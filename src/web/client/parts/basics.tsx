import { type ComponentChildren, h } from 'preact';
import { formatDuration } from '../../../lib/format.ts';
import { label, type Tone, toneOf } from '../../../app/document/tone.ts';
import type { Loaded } from '../api.ts';
import { useNow } from '../live.ts';
import { Icon, type IconName } from './icon.tsx';

interface Parent {
  children?: ComponentChildren;
}

export const Badge = ({ tone, children }: Parent & { tone: Tone }) => <span class={`badge ${tone}`}>{children}</span>;

interface ButtonProps extends Parent {
  look?: string;
  isBusy?: boolean;
  describedBy?: string;
  onPress(this: void): void;
}

/** Ignores the second click of a double click, which was meant for whatever stood here before. */
export const Button = ({ look = 'button', isBusy, describedBy, onPress, children }: ButtonProps) => (
  <button
    type="button"
    class={look}
    aria-busy={isBusy}
    aria-describedby={describedBy}
    onClick={({ detail }) => detail < 2 && onPress()}
  >
    {children}
  </button>
);

/** A finished run shows its result in place of its state. */
export function State({ state, result }: { state: string; result?: string }) {
  const word = state === 'done' && result ? result : state;
  return (
    <Badge tone={toneOf(word) ?? 'neutral'}>
      <i class={`dot ${state === 'running' ? 'pulse' : ''}`} />
      {label(word)}
    </Badge>
  );
}

export function Card({
  title,
  aside,
  flush,
  children,
}: Parent & { title: string; aside?: ComponentChildren; flush?: boolean }) {
  return (
    <section class={`card ${flush ? 'flush' : ''}`} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside && <div class="aside">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

export function Empty({
  icon,
  title,
  level = 2,
  children,
}: Parent & { icon: IconName; title: string; level?: number }) {
  return (
    <div class="empty">
      <span class="emblem">
        <Icon name={icon} />
      </span>
      {h(`h${level}`, {}, title)}
      {children}
    </div>
  );
}

export function Problem({ error }: { error?: { message: string; hint?: string } }) {
  if (!error) return null;
  return (
    <div class="notice bad" role="alert">
      <b>{error.message}</b>
      {error.hint && <p class="verbatim">{error.hint}</p>}
    </div>
  );
}

/** `level` is that of the heading over a failure. */
export function Load<T>({
  from,
  level = 1,
  children,
}: {
  from: Loaded<T>;
  level?: number;
  children: (data: T) => ComponentChildren;
}) {
  if (from.data !== undefined) return <>{children(from.data)}</>;
  if (!from.error) return <p class="loading">Loading…</p>;
  return (
    <Empty icon="alert" title={from.error.message} level={level}>
      <p>{from.error.hint}</p>
      {from.error.status === 404 && <a href="#/runs">See all runs</a>}
    </Empty>
  );
}

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
] as const;

export function Ago({ at }: { at: string }) {
  const ms = useNow() - Date.parse(at);
  if (Number.isNaN(ms)) return null;
  const [unit, size = 1] = UNITS.find(([, length]) => ms >= length) ?? [];
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {unit ? `${Math.floor(ms / size)}${unit} ago` : 'just now'}
    </time>
  );
}

export const Elapsed = ({ since }: { since: string }) => (
  <>{formatDuration(Math.max(useNow() - Date.parse(since), 0))}</>
);

export const percent = (share: number): string => `${100 * share}%`;

export const compact = (count: number): string =>
  count.toLocaleString('en', { notation: 'compact', maximumFractionDigits: 1 });

export const isPartlyUnknown = (spend: { unpricedTokens: number; unreportedCalls?: number }): boolean =>
  Boolean(spend.unpricedTokens || spend.unreportedCalls);
