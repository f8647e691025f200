import { useEffect, useState } from 'preact/hooks';

/** `refused` means that a newer `kairos ui` has the port, and rejects this page's token. */
type Connection = 'live' | 'lost' | 'refused';

/** `ids` are the runs that changed. None means that any may have, as after a dropped connection. */
interface News {
  connection: Connection;
  ids?: string[];
}

const listeners = new Set<(news: News) => void>();

export function onNews(listener: (news: News) => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Reads a run's data again after a change that is not in its journal, such as a merge. */
export const refresh = (id: string): void =>
  listeners.forEach((listener) => listener({ connection: 'live', ids: [id] }));

/** A browser allows six connections to a host, so one tab holds the stream and tells the others. */
export function listen(): void {
  const tabs = new BroadcastChannel(location.pathname);
  const hear = (news: News) => listeners.forEach((listener) => listener(news));
  const tell = (news: News) => {
    hear(news);
    tabs.postMessage(news);
  };
  tabs.onmessage = ({ data }) => hear(data);
  void navigator.locks.request(location.pathname, () => {
    const events = new EventSource('api/events');
    events.onmessage = ({ data }) => tell({ connection: 'live', ids: JSON.parse(data) });
    events.onerror = () => tell({ connection: events.readyState === EventSource.CLOSED ? 'refused' : 'lost' });
    return new Promise(() => {});
  });
}

export function useConnection(): Connection {
  const [connection, setConnection] = useState<Connection>('live');
  useEffect(() => onNews((news) => setConnection(news.connection)), []);
  return connection;
}

/** The time, renewed every second. */
export function useNow(): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return Date.now();
}
