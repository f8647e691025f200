import { useLayoutEffect, useState } from 'preact/hooks';

/** A run's path, in the page's address as in the server's. */
export const runPath = (id: string, ...rest: string[]): string =>
  ['runs', id, ...rest].map(encodeURIComponent).join('/');

export const hrefOf = (id: string, ...rest: string[]): string => `#/${runPath(id, ...rest)}`;

export function goTo(href: string): void {
  location.hash = href;
}

function parts(): string[] {
  try {
    return location.hash.split('/').slice(1).map(decodeURIComponent);
  } catch {
    return [location.hash];
  }
}

export function useRoute(): string[] {
  const [route, setRoute] = useState(parts);
  useLayoutEffect(() => {
    const follow = () => setRoute(parts());
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}
