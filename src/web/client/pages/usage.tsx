import { useState } from 'preact/hooks';
import { label } from '../../../app/document/tone.ts';
import type { UsageTotal } from '../../../artifacts/usage.ts';
import { briefCost, formatCost, formatDollars, formatDuration } from '../../../lib/format.ts';
import type { Usage } from '../../views/usage.ts';
import { useData } from '../api.ts';
import { Card, compact, Empty, isPartlyUnknown, Load, percent } from '../parts/basics.tsx';
import { hrefOf } from '../route.ts';

const RANGES = ['7', '30', '90', 'all'];
const SERIES = 5;

const DAY = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });

const readOf = ({ input, cacheWrite, cacheRead }: UsageTotal) => input + cacheWrite + cacheRead;
const cachedOf = (usage: UsageTotal) => `${Math.round((100 * usage.cacheRead) / (readOf(usage) || 1))}%`;

/** The least round figure that is not below this one. */
function ceilingOf(usd: number): number {
  const power = 10 ** Math.floor(Math.log10(usd || 1));
  return power * ([1, 2, 3, 4, 6, 8].find((step) => step * power >= usd) ?? 10);
}

function Chart({ usage: { days, daysInBar, byModel } }: { usage: Usage }) {
  const totals = days.map((day) => day.byModel.reduce((sum, { costUsd }) => sum + costUsd, 0));
  const ceiling = ceilingOf(Math.max(...totals));
  const rank = (model: string) => byModel.findIndex(({ name }) => name === model);
  const series = (model: string) => `series-${rank(model) % SERIES}`;
  const legend = byModel.map(({ name }) => (
    <span class="key">
      <i class={series(name)} /> {name}
    </span>
  ));
  return (
    <Card title={daysInBar > 1 ? `Cost by ${daysInBar} days` : 'Cost by day'} aside={legend}>
      <div class="chart">
        <div class="scale" aria-hidden="true">
          {[1, 0.5, 0].map((share) => (
            <span>{formatDollars(ceiling * share)}</span>
          ))}
        </div>
        <div class="days">
          {days.map((day, index) => {
            const words = `${DAY.format(new Date(day.date))}: ${formatDollars(totals[index] ?? 0)}`;
            return (
              <div role="img" aria-label={words} title={words}>
                {day.byModel
                  .toSorted((a, b) => rank(a.name) - rank(b.name))
                  .map(({ name, costUsd }) => (
                    <i class={series(name)} style={{ height: percent(costUsd / ceiling) }} />
                  ))}
              </div>
            );
          })}
        </div>
        <div class="dates" aria-hidden="true">
          {[0, days.length >> 1, -1].map((index) => (
            <span>{DAY.format(new Date(days.at(index)?.date ?? 0))}</span>
          ))}
        </div>
      </div>
    </Card>
  );
}

function Breakdown({
  title,
  of,
  rows,
}: {
  title: string;
  of: string;
  rows: (UsageTotal & { name: string; id?: string })[];
}) {
  return (
    <Card title={title} flush>
      <div class="table" tabIndex={0}>
        <table class="figures">
          <thead>
            <tr>
              {[of, 'Calls', 'Tokens in', 'Cached', 'Tokens out', 'Time', 'Cost'].map((name) => (
                <th>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr>
                <td>{row.id ? <a href={hrefOf(row.id)}>{row.name}</a> : row.name}</td>
                <td>{row.calls}</td>
                <td>{compact(readOf(row))}</td>
                <td>{cachedOf(row)}</td>
                <td>{compact(row.output)}</td>
                <td>{formatDuration(row.ms)}</td>
                <td>{briefCost(row)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}

function Report({ usage }: { usage: Usage }) {
  const { total, runs } = usage;
  const tiles = {
    Spent: briefCost(total),
    Runs: runs,
    'Mean per run': briefCost({ ...total, costUsd: total.costUsd / runs, unpricedTokens: total.unpricedTokens / runs }),
    'Read from cache': cachedOf(total),
  };
  return (
    <>
      <dl class="tiles">
        {Object.entries(tiles).map(([name, value]) => (
          <div class="tile">
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {isPartlyUnknown(total) && <p class="notice waiting">Not counted: {formatCost({ ...total, costUsd: 0 })}.</p>}
      {total.costUsd > 0 && <Chart usage={usage} />}
      <Breakdown title="By role" of="Role" rows={usage.byRole.map((row) => ({ ...row, name: label(row.name) }))} />
      <Breakdown title="By model" of="Model" rows={usage.byModel} />
      <Breakdown title="Costliest runs" of="Run" rows={usage.costliest} />
    </>
  );
}

export function UsagePage() {
  const [days, setDays] = useState('30');
  const usage = useData<Usage>(
    `usage?${new URLSearchParams({ days, zone: new Intl.DateTimeFormat().resolvedOptions().timeZone })}`,
  );
  return (
    <div class="stack narrow">
      <header class="split">
        <div>
          <h1>Usage</h1>
          <p class="muted">Costs are the hosts' own estimates.</p>
        </div>
        <div class="segments" role="group" aria-label="Range">
          {RANGES.map((range) => (
            <button type="button" aria-pressed={range === days} onClick={() => setDays(range)}>
              {range === 'all' ? 'All time' : `${range} days`}
            </button>
          ))}
        </div>
      </header>
      <Load from={usage} level={2}>
        {(data) =>
          data.runs > 0 ? (
            <Report usage={data} />
          ) : (
            <Empty icon="chart" title="Nothing spent">
              <p>No agent was called{days === 'all' ? ' yet' : ` in the last ${days} days`}.</p>
            </Empty>
          )
        }
      </Load>
    </div>
  );
}
