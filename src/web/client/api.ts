import { useLayoutEffect, useState } from 'preact/hooks';
import { revealHidden } from '../../lib/hidden-characters.ts';
import { onNews } from './live.ts';

export class Refusal extends Error {
  constructor(
    message: string,
    readonly hint?: string,
    /** Absent where the server was not reached. */
    readonly status?: number,
  ) {
    super(message);
  }
}

function unreachable(): never {
  throw new Refusal('Kairos could not be reached.', 'Check that kairos ui is still running, then try again.');
}

/** Visiting each string takes eight times as long as parsing a coloured diff, so it is done only if one may hide something. */
function parseRevealed(json: string) {
  const mayHide = /\\[ubf]/.test(json) || revealHidden(json) !== json;
  return JSON.parse(json, mayHide ? (_, each) => (typeof each === 'string' ? revealHidden(each) : each) : undefined);
}

/** Reads a path, or with `body`, posts to it. */
export async function call<T>(path: string, body?: object): Promise<T> {
  const init = body && { method: 'POST', body: JSON.stringify(body), headers: { 'Content-Type': 'application/json' } };
  const response = await fetch(`api/${path}`, init).catch(unreachable);
  const isJson = response.headers.get('Content-Type')?.includes('json');
  const text = await response.text().catch(unreachable);
  const value = isJson ? parseRevealed(text) : { error: text };
  if (response.ok) return value;
  throw new Refusal(value.error, value.hint, response.status);
}

export interface Loaded<T> {
  data?: T;
  error?: Refusal;
}

/** A path's value, read again whenever the run that it `follows` changes: `*` for any, null for none. */
export function useData<T>(path: string, follows: string | null = '*'): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useLayoutEffect(() => {
    let isWanted = true;
    let hasFailed = false;
    let queued = 0;
    let reading = Promise.resolve();

    async function read(): Promise<void> {
      queued--;
      const next: Loaded<T> = await call<T>(path).then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      hasFailed = next.error !== undefined;
      // The last data stays on the screen while the server can't be reached.
      if (isWanted) setLoaded((last) => (next.error && !next.error.status && last.data ? last : next));
    }
    function load(): void {
      if (queued > 0) return;
      queued++;
      reading = reading.then(read);
    }

    load();
    const stop = onNews(({ ids }) => {
      if (ids && (hasFailed || (follows && (follows === '*' || ids.length === 0 || ids.includes(follows))))) load();
    });
    return () => {
      isWanted = false;
      stop();
    };
  }, [path, follows]);
  return loaded;
}

/** Runs a person's actions one at a time, and keeps the last error for the page to show. */
export function useAction() {
  const [state, setState] = useState<{ isBusy: boolean; error?: Refusal }>({ isBusy: false });
  function perform(action: () => Promise<unknown>): void {
    if (state.isBusy) return;
    setState({ isBusy: true });
    action().then(
      () => setState({ isBusy: false }),
      (error) => setState({ isBusy: false, error }),
    );
  }
  return { ...state, perform };
}
