import { briefCost, formatCost } from '../../../lib/format.ts';
import type { RunRow } from '../../views/lists.ts';
import { hrefOf } from '../route.ts';
import { Ago, State } from './basics.tsx';

export function RunRows({ rows }: { rows: RunRow[] }) {
  return (
    <ul class="rows runs">
      {rows.map((run) => (
        <li key={run.id}>
          <a href={hrefOf(run.id)}>
            <span class="what">
              <b>{run.title}</b>
              <small>{run.now || run.id}</small>
            </span>
            <span>
              <State state={run.state} result={run.result} />
            </span>
            <span class="figure" title={formatCost(run.spend)}>
              {briefCost(run.spend)}
            </span>
            <span class="figure">
              <Ago at={run.updatedAt} />
            </span>
          </a>
        </li>
      ))}
    </ul>
  );
}
