import type { RunState } from '../../../engine/record.ts';
import { plural } from '../../../lib/format.ts';
import { label } from '../../../app/document/tone.ts';
import type { RunList } from '../../views/lists.ts';
import { useData } from '../api.ts';
import { Empty, Load } from '../parts/basics.tsx';
import { Icon } from '../parts/icon.tsx';
import { RunRows } from '../parts/run-rows.tsx';
import { useStored } from '../stored.ts';

const UNFILTERED = { q: '', state: '', pages: 1 };
const STATES: RunState[] = ['waiting', 'running', 'done', 'failed', 'interrupted', 'stopped'];

export function RunsPage() {
  const [filter, change] = useStored('runs', UNFILTERED, sessionStorage);
  const { q, state, pages } = filter;
  const list = useData<RunList>(`runs?${new URLSearchParams({ q, state, pages: String(pages) })}`);
  const counts = list.data?.counts ?? {};
  const choice = (value: string, count = 0) => (
    <button key={value} type="button" aria-pressed={state === value} onClick={() => change({ state: value, pages: 1 })}>
      {label(value || 'all')} <small>{count}</small>
    </button>
  );

  return (
    <div class="stack narrow">
      <h1>Runs</h1>
      <div class="toolbar">
        <label class="search">
          <Icon name="search" />
          <input
            type="search"
            aria-label="Search runs"
            placeholder="Search by title, name, branch or reason"
            value={q}
            onInput={({ currentTarget }) => change({ q: currentTarget.value, pages: 1 })}
          />
        </label>
        <div class="segments" role="group" aria-label="State">
          {choice(
            '',
            Object.values(counts).reduce((sum, count) => sum + count, 0),
          )}
          {STATES.filter((each) => counts[each] || each === state).map((each) => choice(each, counts[each]))}
        </div>
      </div>
      <Load from={list} level={2}>
        {({ rows, total }) =>
          total === 0 ? (
            <Empty icon="search" title={q || state ? 'No run fits' : 'No runs yet'}>
              {q || state ? <p>Try fewer words, or another state.</p> : <a href="#/new">Start a run</a>}
            </Empty>
          ) : (
            <>
              <div class="card flush">
                <RunRows rows={rows} />
              </div>
              <p class="more">
                <span class="muted" role="status">
                  {rows.length < total && `${rows.length} of `}
                  {plural(total, 'run')}
                </span>
                {rows.length < total && (
                  <button type="button" class="button" onClick={() => change({ pages: pages + 1 })}>
                    Show more
                  </button>
                )}
              </p>
            </>
          )
        }
      </Load>
    </div>
  );
}
