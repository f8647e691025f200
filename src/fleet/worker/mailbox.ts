import pLimit from 'p-limit';
import type { Reopening } from '../../engine/attempt.ts';
import { openOwnInbox } from '../../engine/inbox.ts';
import { type Holder, holderOf, remotePaths } from '../../engine/remote-run.ts';
import { membershipOf, writeMembership } from '../../engine/shared-cap.ts';
import { savedSummary } from '../../engine/store.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { writeFile } from '../../lib/write-file.ts';
import type { RunMessage } from '../protocol.ts';
import { dropUploads, fetchUpload } from '../upload.ts';
import type { WorkerContext } from './context.ts';

/** What the messages ask of the next drive. */
export interface Instructions {
  wakes?: boolean;
  /** Whether the last message was a plain `resume`, which leaves nothing in the inbox. */
  resumes?: boolean;
  unattended?: boolean;
  reopening?: Reopening;
}

/** Makes this worker a run's holder, and applies each of its messages once. */
export function openMailbox({ fleet, name }: WorkerContext, id: string) {
  const { repo } = fleet;
  const { taken, worker: earlierWorker } = holderOf(repo, id);
  const inbox = openOwnInbox(repo, id);
  const uploads: string[] = [];
  let instructions: Instructions = {};
  let isOpen = true;
  const inTurn = pLimit(1);

  const save = () => writeFile(remotePaths(repo, id).holder, JSON.stringify({ worker: name, taken } satisfies Holder));
  save();

  const isStopped = () => inbox.holds('stop') || savedSummary(repo, id)?.state === 'stopped';

  async function takeIn({ id: message, hasParcel, wakes: isMeantToWake, unattended, pool }: RunMessage): Promise<void> {
    if (!isOpen || taken.includes(message)) return;
    const upload = hasParcel ? await fetchUpload(fleet, id, message) : undefined;
    if (!isOpen) return;
    upload?.unpack();
    const membership = membershipOf(repo, id);
    if (pool && membership) writeMembership(repo, id, { ...membership, pool });
    // A batch's view may be out of date, and it must not restart a run that a person has stopped.
    const wakes = isMeantToWake && !(pool && isStopped());
    instructions = {
      wakes: wakes || instructions.wakes,
      resumes: wakes ? !hasParcel : instructions.resumes,
      unattended: unattended ?? instructions.unattended,
      reopening: upload?.reopening ?? instructions.reopening,
    };
    taken.push(message);
    save();
    if (hasParcel) uploads.push(message);
  }

  return {
    earlierWorker,
    taken,
    receive: (message: RunMessage) => inTurn(takeIn, message),
    takeInstructions(): Instructions {
      const given = instructions;
      // The next drive only takes the stop, so a resume that came after it is for the one that follows.
      instructions = { resumes: given.resumes && inbox.holds('stop') };
      return given;
    },
    /** Whether something came that the run has not acted on. */
    hasUnread: ({ gates }: Pick<RunSummary, 'gates'>): boolean =>
      instructions.reopening !== undefined ||
      instructions.resumes === true ||
      gates.some(({ key }) => inbox.replyTo(key)) ||
      inbox.holds('stop') ||
      inbox.holds('back'),
    /** Later messages stay with the workflow. */
    close: () => void (isOpen = false),
    /** Call this only after a checkpoint includes their content. */
    dropUploads: () => dropUploads(fleet, id, uploads),
  };
}

export type Mailbox = ReturnType<typeof openMailbox>;
