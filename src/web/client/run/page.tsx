import { ArtifactView } from '../../../app/document/artifact-view.tsx';
import type { Artifact } from '../../../app/document/read.ts';
import { label } from '../../../app/document/tone.ts';
import type { RunSummary } from '../../../engine/summary.ts';
import type { Log, RunView } from '../../views/run.ts';
import { call, useAction, useData } from '../api.ts';
import { Diff } from '../diff/diff.tsx';
import { gapNotes } from '../diff/notes.ts';
import { Ago, Button, Empty, Load, Problem, State } from '../parts/basics.tsx';
import { hrefOf, runPath } from '../route.ts';
import { SignalChain } from './chain.tsx';
import { Overview } from './overview.tsx';

interface Place {
  id: string;
  tab: string;
  item?: string;
}

function Head({ run }: { run: RunSummary }) {
  const { isBusy, error, perform } = useAction();
  const { id, state } = run;
  const action = (name: 'stop' | 'resume') => (
    <Button
      key={name}
      look={`button ${name === 'resume' ? 'primary' : ''}`}
      isBusy={isBusy}
      onPress={() => perform(() => call(runPath(id, name), {}))}
    >
      {label(name)}
    </Button>
  );
  return (
    <>
      <header class="split">
        <div>
          <div class="headline">
            <h1>{run.title}</h1>
            <span role="status">
              <State state={state} result={run.outcome?.result} />
            </span>
          </div>
          <p class="meta">
            <code>{run.branch ?? id}</code>
            <span>{label(run.effort ? `effort: ${run.effort}` : run.flow)}</span>
            <span>
              Started <Ago at={run.createdAt} />
            </span>
          </p>
        </div>
        <div class="actions">
          {['running', 'waiting', 'interrupted'].includes(state) && action('stop')}
          {state !== 'running' &&
            state !== 'done' &&
            (state !== 'waiting' || run.gates.length === 0) &&
            action('resume')}
        </div>
      </header>
      <Problem error={error} />
    </>
  );
}

function Document({ id, name }: { id: string; name: string }) {
  const artifact = useData<Artifact>(`${runPath(id, 'document')}?${new URLSearchParams({ name })}`, id);
  return (
    <Load from={artifact} level={2}>
      {(data) => (
        <div class="card paper">
          <ArtifactView artifact={data} level={2} />
        </div>
      )}
    </Load>
  );
}

function Documents({ id, item }: Place) {
  return (
    <Load from={useData<string[]>(runPath(id, 'documents'), id)} level={2}>
      {(names) => {
        const shown = item ?? names[0];
        if (!shown) return <Empty icon="file" title="No documents yet" />;
        return (
          <div class="documents">
            <nav aria-label="Documents">
              {names.map((name) => (
                <a key={name} href={hrefOf(id, 'documents', name)} aria-current={name === shown ? 'true' : undefined}>
                  {name}
                </a>
              ))}
            </nav>
            <Document id={id} name={shown} />
          </div>
        );
      }}
    </Load>
  );
}

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

function LogLines({ id }: Place) {
  return (
    <Load from={useData<Log>(runPath(id, 'log'), id)} level={2}>
      {(lines) =>
        lines.length === 0 ? (
          <Empty icon="file" title="Nothing has happened yet" />
        ) : (
          <ol class="card log">
            {lines.map(({ at, text }) => (
              <li>
                <time dateTime={at}>{CLOCK.format(new Date(at))}</time> <span>{text}</span>
              </li>
            ))}
          </ol>
        )
      }
    </Load>
  );
}

function Tab({ view, ...place }: Place & { view: RunView }) {
  const { base, head } = view.change;
  if (place.tab === 'documents') return <Documents {...place} />;
  if (place.tab === 'signals') return <SignalChain id={place.id} head={head} />;
  if (place.tab === 'log') return <LogLines {...place} />;
  if (place.tab !== 'diff') return <Overview view={view} />;
  return head === base ? (
    <Empty icon="file" title="No code has changed" />
  ) : (
    <Diff run={place.id} from={base} to={head} notes={gapNotes(view.gaps)} />
  );
}

export function RunPage(place: Place) {
  const { id, tab } = place;
  return (
    <Load from={useData<RunView>(runPath(id), id)}>
      {(view) => (
        <div class="stack">
          <Head run={view.run} />
          <nav class="tabs" aria-label="Run">
            {['', ...(view.hasChain ? ['signals'] : []), 'diff', 'documents', 'log'].map((name) => (
              <a href={hrefOf(id, name)} aria-current={name === tab ? 'page' : undefined}>
                {label(name || 'overview')}
              </a>
            ))}
          </nav>
          <Tab view={view} {...place} />
        </div>
      )}
    </Load>
  );
}
