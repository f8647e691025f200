import { formatDuration } from '../../../lib/format.ts';
import { label } from '../../../app/document/tone.ts';
import type { Timeline } from '../../views/timeline.ts';
import { Card, percent } from '../parts/basics.tsx';

const TONES = { agent: 'active', check: 'good', gate: 'waiting' };
const ENDINGS = { done: '', failed: ', did not succeed', open: ' so far', cut: ', cut short' };

export function TimelineCard({ timeline: { lanes, workedMs, waitedMs, mostAtOnce } }: { timeline: Timeline }) {
  const figures = [
    `${formatDuration(workedMs)} of work`,
    mostAtOnce > 1 && `up to ${mostAtOnce} at once`,
    waitedMs > 0 && `${formatDuration(waitedMs)} at gates`,
  ];
  return (
    <Card title="Timeline" aside={lanes.length > 0 && figures.filter(Boolean).join(' · ')}>
      {lanes.length === 0 && <p class="muted">Nothing has run yet.</p>}
      <ul class="timeline">
        {lanes.map(({ name, bars }) => (
          <li>
            <span>{name}</span>
            <div>
              {bars.map((bar) => {
                const words = `${label(bar.name)}: ${formatDuration(bar.end - bar.start)}${ENDINGS[bar.state]}`;
                return (
                  <i
                    role="img"
                    aria-label={words}
                    title={words}
                    class={`${bar.state === 'failed' ? 'bad' : TONES[bar.kind]} is-${bar.state}`}
                    style={{ left: percent(bar.left), width: percent(bar.width) }}
                  />
                );
              })}
            </div>
            <small class="figure">{formatDuration(bars.reduce((sum, { start, end }) => sum + end - start, 0))}</small>
          </li>
        ))}
      </ul>
    </Card>
  );
}
