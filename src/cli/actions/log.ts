import { setTimeout as sleep } from 'node:timers/promises';
import type { LiveEvent } from '../../engine/session.ts';
import { ANY_RUN, openSyncedStore, RUNNING, type SyncedStore, UNFINISHED } from '../../app/store.ts';
import { findRepo } from '../../workspace/repo.ts';
import type { CommonOptions } from '../command.ts';
import type { Output } from '../../app/text/output.ts';
import { describeEvent } from '../../app/text/event.ts';
import { dim, plain } from '../../lib/style.ts';

const POLL_MS = 250;

type Entry = Extract<LiveEvent, { at: string }>;

const linesOf = (entries: Entry[]) =>
  entries
    .toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at))
    .flatMap((entry) =>
      describeEvent(entry).map((line) => `${dim(new Date(entry.at).toTimeString().slice(0, 8))} ${plain(line)}`),
    );

async function follow(store: SyncedStore, id: string, stream: NodeJS.WriteStream): Promise<void> {
  const shown = { events: 0, activity: 0, updatedAt: '' };
  for (;;) {
    await store.refresh();
    const { state, updatedAt } = await store.summary(id);
    const events =
      updatedAt === shown.updatedAt && state === 'running' ? [] : (await store.events(id)).slice(shown.events);
    const activity = store.activity(id).slice(shown.activity);
    for (const line of linesOf([...events, ...activity.map((entry) => ({ type: 'activity' as const, ...entry }))]))
      stream.write(`${line}\n`);
    Object.assign(shown, {
      events: shown.events + events.length,
      activity: shown.activity + activity.length,
      updatedAt,
    });
    if (state !== 'running') return;
    await sleep(POLL_MS);
  }
}

export async function log(options: CommonOptions & { follow?: boolean }, name: string | undefined): Promise<Output> {
  const store = openSyncedStore(await findRepo());
  const { id } = await store.find(name, RUNNING, UNFINISHED, ANY_RUN);
  if (options.follow) await follow(store, id, options.json ? process.stderr : process.stdout);
  const events = await store.events(id);
  return {
    json: { id, events, activity: store.activity(id) },
    text: options.follow ? undefined : linesOf(events).join('\n'),
  };
}
