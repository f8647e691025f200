import { appendFileSync, existsSync, mkdirSync, watch } from 'node:fs';
import { EventEmitter } from 'node:events';
import { sharedCapOf } from './shared-cap.ts';
import { loadSettings, type Settings } from '../settings/settings.ts';
import type { Repo } from '../lib/repo.ts';
import type { Workspace } from '../workspace/types.ts';
import { openWorkspace } from '../workspace/workspace.ts';
import { writeFile } from '../lib/write-file.ts';
import type { JournalEvent, NewEvent } from './events.ts';
import { type Inbox, openOwnInbox } from './inbox.ts';
import { openJournal } from './journal.ts';
import { runPaths } from './layout.ts';
import { applyEvent, foldEvents, type RunRecord } from './record.ts';
import type { SharedCap } from './spend.ts';
import type { ActivityEntry } from './store.ts';
import { type RunSummary, summarize } from './summary.ts';

/** The events that screens listen to. */
export type LiveEvent =
  | JournalEvent
  | ({ type: 'activity' } & ActivityEntry)
  /** Nothing runs, and the run waits on its open gates or on a limit. */
  | { type: 'idle' };

export type Listener = (event: LiveEvent, session: Session) => void;

/** An open run. Only the process that holds the run's lock has a session. */
export interface Session {
  readonly repo: Repo;
  readonly record: RunRecord;
  readonly events: readonly JournalEvent[];
  readonly inbox: Inbox;
  /** Emits `change` when the inbox may hold something new. */
  readonly mail: EventEmitter;
  readonly settings: Settings;
  readonly workspace: Workspace;
  sharedCap: SharedCap;
  /** Reads the settings again, and reopens the workspace. Call it only while no step uses the workspace. */
  configure(sandbox: boolean): Promise<void>;
  append(event: NewEvent): void;
  note(activity: Omit<ActivityEntry, 'at'>): void;
  setIdle(idle: boolean): void;
  /** Registers background work, such as posting a comment, that `close` waits for. It must not reject. */
  defer(work: Promise<unknown>): void;
  summary(): RunSummary;
  close(): Promise<void>;
}

/** Some file systems report no changes. */
const INBOX_POLL_MS = 500;

export function openSession(repo: Repo, id: string, listeners: Listener[]): Session {
  const paths = runPaths(repo, id);
  let settings = loadSettings(repo);
  const journal = openJournal(paths.journal);
  const record = foldEvents(id, journal.events);
  const open = (sandbox: boolean) => openWorkspace({ repo, settings, id, branch: record.created.branch, sandbox });
  let workspace = open(true);
  let idle = false;
  /** By step, what the engine last said that it does. */
  const doing = new Map<string, string>();
  const deferred: Promise<unknown>[] = [];

  mkdirSync(paths.inbox, { recursive: true });
  const mail = new EventEmitter().setMaxListeners(0);
  const watcher = watch(paths.inbox, () => mail.emit('change'));
  const poll = setInterval(() => mail.emit('change'), INBOX_POLL_MS);

  const emit = (event: LiveEvent) => listeners.forEach((listener) => listener(event, session));
  const saveSummary = () => writeFile(paths.summary, JSON.stringify(session.summary()), { durable: false });

  const session: Session = {
    repo,
    record,
    events: journal.events,
    inbox: openOwnInbox(repo, id),
    mail,
    sharedCap: () => sharedCapOf(repo, id),
    get settings() {
      return settings;
    },
    get workspace() {
      return workspace;
    },
    async configure(sandbox) {
      await workspace.close();
      settings = loadSettings(repo);
      workspace = open(sandbox);
    },
    append(event) {
      const written = journal.append(event);
      applyEvent(record, written);
      if (written.type === 'gate-answered' || written.type === 'rewound') idle = false;
      if (written.type === 'step-done') doing.delete(written.step);
      if (written.type === 'rewound' || written.type === 'paused') doing.clear();
      if (written.type !== 'step-started') saveSummary();
      emit(written);
    },
    note(activity) {
      const entry = { ...activity, at: new Date().toISOString() };
      appendFileSync(paths.activity, `${JSON.stringify(entry)}\n`);
      if (entry.role === 'engine') {
        doing.set(entry.step, entry.text);
        saveSummary();
      }
      emit({ type: 'activity', ...entry });
    },
    setIdle(now) {
      if (idle === now) return;
      idle = now;
      saveSummary();
      if (idle) emit({ type: 'idle' });
    },
    defer: (work) => void deferred.push(work),
    summary: () =>
      summarize(record, {
        checkout: repo.root,
        worktree: existsSync(workspace.path) ? workspace.path : undefined,
        budgetUsd: settings.get('budget'),
        idle,
        doing: [...doing.values()].at(-1),
      }),
    async close() {
      await Promise.all(deferred);
      watcher.close();
      clearInterval(poll);
      journal.close();
      await workspace.close();
      saveSummary();
    },
  };
  return session;
}
