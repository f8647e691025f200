import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import type { Inbox } from '../views/lists.ts';
import { type Loaded, useData } from './api.ts';
import { GatePage } from './gate/page.tsx';
import { useConnection } from './live.ts';
import { InboxPage } from './pages/inbox.tsx';
import { NewRunPage } from './pages/new-run.tsx';
import { RunsPage } from './pages/runs.tsx';
import { UsagePage } from './pages/usage.tsx';
import { Empty, Load } from './parts/basics.tsx';
import { Icon } from './parts/icon.tsx';
import { useRoute } from './route.ts';
import { RunPage } from './run/page.tsx';

const PLACES = [
  ['', 'Inbox'],
  ['runs', 'Runs'],
  ['usage', 'Usage'],
];

const CUT_OFF = {
  lost: 'Connection lost. What you see may be out of date. Reconnecting…',
  refused: 'This dashboard was closed. Open the address that kairos ui printed last.',
};

function Page({ route: [place = '', id, tab = '', item], inbox }: { route: string[]; inbox: Loaded<Inbox> }) {
  if (place === '') return <Load from={inbox}>{(data) => <InboxPage inbox={data} />}</Load>;
  if (place === 'new') return <NewRunPage />;
  if (place === 'usage') return <UsagePage />;
  if (place !== 'runs')
    return (
      <Empty icon="search" title="There is no such page" level={1}>
        <a href="#/">Go to the inbox</a>
      </Empty>
    );
  if (!id) return <RunsPage />;
  return tab === 'gates' && item ? <GatePage id={id} gateKey={item} /> : <RunPage id={id} tab={tab} item={item} />;
}

export function App() {
  const route = useRoute();
  const inbox = useData<Inbox>('inbox');
  const connection = useConnection();
  const main = useRef<HTMLElement>(null);
  const { waiting = 0, repo } = inbox.data ?? {};
  // A run's tabs are one page.
  const page = route.slice(0, route[2] === 'gates' ? 4 : 2).join('/');
  const shown = useRef(page);

  useEffect(() => {
    document.title = `${waiting > 0 ? `(${waiting}) ` : ''}${repo ? `${repo} · ` : ''}Kairos`;
  }, [waiting, repo]);
  useLayoutEffect(() => {
    if (shown.current === page) return;
    shown.current = page;
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, [page]);

  return (
    <>
      <header class="top">
        <div>
          <p class="brand">
            <img src="icon.svg" alt="" width="24" height="24" />
            <b>Kairos</b>
            {repo && <span>{repo}</span>}
          </p>
          <nav aria-label="Main">
            {PLACES.map(([place, name]) => (
              <a href={`#/${place}`} aria-current={(route[0] ?? '') === place ? 'page' : undefined}>
                {name} {place === '' && waiting > 0 && <span class="count">{waiting}</span>}
              </a>
            ))}
          </nav>
          <a class="button" href="#/new" aria-label="New run">
            <Icon name="plus" />
            <span>New run</span>
          </a>
        </div>
        <p role="status" class="cut-off">
          {connection !== 'live' && CUT_OFF[connection]}
        </p>
      </header>
      <main ref={main} tabIndex={-1}>
        <Page key={page} route={route} inbox={inbox} />
      </main>
    </>
  );
}
