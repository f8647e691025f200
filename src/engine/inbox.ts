import { randomUUID } from 'node:crypto';
import { linkSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../lib/errors.ts';
import { listDirectory, readText } from '../lib/files.ts';
import type { Repo } from '../lib/repo.ts';
import type { NewEvent } from './events.ts';
import type { Reply } from './gate.ts';
import { runPaths } from './layout.ts';
import { isRemoteRun, remotePaths } from './remote-run.ts';

export type Message =
  { type: 'stop' } | { type: 'back'; phase: string } | Extract<NewEvent, { type: 'told' | 'attached' | 'usage' }>;

/** Messages from any process to the one that holds the run's lock, now or later. */
export type Inbox = ReturnType<typeof inboxAt>;

/** For a run of the fleet, this holds what is still to be sent to its worker. */
export function openInbox(repo: Repo, id: string): Inbox {
  return isRemoteRun(repo, id) ? inboxAt(remotePaths(repo, id).outgoing) : openOwnInbox(repo, id);
}

/** The inbox that the run's holder reads. */
export const openOwnInbox = (repo: Repo, id: string): Inbox => inboxAt(runPaths(repo, id).inbox);

function inboxAt(folder: string) {
  /** Creating a hard link is atomic and fails if the name is taken, so only the first answer counts. */
  function create(name: string, content: unknown): boolean {
    mkdirSync(folder, { recursive: true });
    const draft = join(folder, `.${randomUUID()}`);
    writeFileSync(draft, JSON.stringify(content), { flush: true });
    try {
      linkSync(draft, join(folder, name));
      return true;
    } catch (error) {
      if (hasCode(error, 'EEXIST')) return false;
      throw error;
    } finally {
      rmSync(draft);
    }
  }

  function read<T>(name: string): T | undefined {
    const text = readText(join(folder, name));
    return text === undefined ? undefined : JSON.parse(text);
  }

  /** The waiting messages, oldest first. Each stays until it is removed, so a crash loses none. */
  const messages = () =>
    listDirectory(folder).flatMap((name) => {
      const message = name.startsWith('message-') && read<Message>(name);
      return message ? { message, remove: () => rmSync(join(folder, name), { force: true }) } : [];
    });

  return {
    folder,
    /** False if the gate had been answered already. */
    answer: (gateKey: string, reply: Reply) => create(`answer-${gateKey}`, reply),
    replyTo: (gateKey: string) => read<Reply>(`answer-${gateKey}`),
    send: (message: Message) => void create(`message-${Date.now()}-${process.hrtime.bigint()}-${process.pid}`, message),
    messages,
    holds: (type: Message['type']) => messages().some(({ message }) => message.type === type),
  };
}
