import { useLayoutEffect, useState } from 'preact/hooks';
import { call } from './api.ts';
import { onNews } from './live.ts';

const listeners = new Set<() => void>();
const announce = () => listeners.forEach((listener) => listener());
addEventListener('storage', announce);

/** Before a name, it marks a value that the server does not have yet. */
const UNSAVED = 'unsaved:';

const unsavedNames = () =>
  Object.keys(localStorage).flatMap((key) => (key.startsWith(UNSAVED) ? key.slice(UNSAVED.length) : []));

/** One tab saves at a time, so that an older value never arrives after a newer one. A failure is tried again later. */
function save(): void {
  const saveAll = async () => {
    for (const name of unsavedNames()) {
      const text = localStorage.getItem(name);
      const isSaved = await call('drafts', { name, text }).then(
        () => true,
        () => false,
      );
      if (isSaved && text === localStorage.getItem(name)) localStorage.removeItem(UNSAVED + name);
    }
  };
  void navigator.locks.request('drafts', saveAll);
}

/** Takes the drafts of earlier launches from the server. What was typed here while it was away is newer, and stays. */
export async function loadStored(): Promise<void> {
  onNews(({ ids }) => ids?.length === 0 && save());
  await navigator.locks.request('drafts', async () => {
    const response = await fetch('api/drafts');
    if (!response.ok) return;
    const saved = new Map(Object.entries<string>(await response.json()));
    for (const name of new Set([...saved.keys(), ...Object.keys(localStorage)])) {
      if (name.startsWith(UNSAVED) || UNSAVED + name in localStorage) continue;
      // After a power cut, a draft's file can be empty.
      if (saved.get(name)) localStorage.setItem(name, saved.get(name)!);
      else localStorage.removeItem(name);
    }
  });
}

export const readStored = <T>(name: string, storage = localStorage): Partial<T> =>
  JSON.parse(storage.getItem(name) ?? '{}');

export function writeStored(name: string, value: object, storage = localStorage): void {
  const text = JSON.stringify(value);
  if (text === '{}') storage.removeItem(name);
  else storage.setItem(name, text);
  announce();
  if (storage !== localStorage) return;
  localStorage.setItem(UNSAVED + name, '');
  save();
}

/** State that outlasts a reload, a closed tab and a new launch, and that every part of the page shares. `forget` drops it. */
export function useStored<T extends object>(name: string, blank: T, storage = localStorage) {
  const [, redraw] = useState({});
  useLayoutEffect(() => {
    const listener = () => redraw({});
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }, []);
  const change = (patch: Partial<T>) => writeStored(name, { ...readStored<T>(name, storage), ...patch }, storage);
  return [{ ...blank, ...readStored<T>(name, storage) } as T, change, () => writeStored(name, {}, storage)] as const;
}
