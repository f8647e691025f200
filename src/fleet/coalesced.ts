/** Runs `work` one call at a time. All callers that arrive during a call share the next one. */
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
