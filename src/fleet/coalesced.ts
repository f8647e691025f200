/** Makes `work` safe to ask for at any time: calls never overlap, and those that come meanwhile share the next. */
export function coalesced<T>(work: () => Promise<T>): () => Promise<T> {
  let current: Promise<unknown> = Promise.resolve();
  let next: Promise<T> | undefined;
  return () =>
    (next ??= current
      .catch(() => {})
      .then(() => {
        next = undefined;
        return (current = work());
      }));
}
