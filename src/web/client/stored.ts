import { useLayoutEffect, useState } from 'preact/hooks';

const listeners = new Set<() => void>();
const announce = () => listeners.forEach((listener) => listener());
addEventListener('storage', announce);

export const readStored = <T>(name: string, storage = localStorage): Partial<T> =>
  JSON.parse(storage.getItem(name) ?? '{}');

export function writeStored(name: string, value: object, storage = localStorage): void {
  const text = JSON.stringify(value);
  if (text === '{}') storage.removeItem(name);
  else storage.setItem(name, text);
  announce();
}

/** State that outlasts a reload and a closed tab, and that every part of the page shares. `forget` drops it. */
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
