import { useState } from 'preact/hooks';

/** State that outlasts a reload and a visit to another page, in this tab. `forget` drops it. */
export function useStored<T extends object>(name: string, initial: (saved: Partial<T>) => T) {
  const [value, setValue] = useState(() => initial(JSON.parse(sessionStorage.getItem(name) ?? '{}')));
  const change = (patch: Partial<T> | ((last: T) => Partial<T>)) =>
    setValue((last) => {
      const next = { ...last, ...(typeof patch === 'function' ? patch(last) : patch) };
      sessionStorage.setItem(name, JSON.stringify(next));
      return next;
    });
  return [value, change, () => sessionStorage.removeItem(name)] as const;
}
