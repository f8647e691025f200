import { membershipOf, writeMembership } from '../../engine/shared-cap.ts';
import type { Reopening } from '../../engine/attempt.ts';
import { openOwnInbox } from '../../engine/inbox.ts';
import { savedSummary } from '../../engine/store.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { writeFile } from '../../lib/write-file.ts';
import { remotePaths, type Holder, holderOf } from '../../engine/remote-run.ts';
import { dropParcels, fetchParcel } from '../parcel.ts';
import type { Letter } from '../protocol.ts';
import type { Station } from './station.ts';

/** What letters ask of the next drive. */
export interface Orders {
  wakes?: boolean;
  /** Whether the last word was a bare "go on", which leaves nothing in the inbox. */
  resumes?: boolean;
  unattended?: boolean;
  reopening?: Reopening;
}

/** Makes this worker a run's holder, and takes its letters in, each once. */
export function openMailbox({ fleet, name }: Station, id: string) {
  const { repo } = fleet;
  const { taken, worker: earlierWorker } = holderOf(repo, id);
  const inbox = openOwnInbox(repo, id);
  const parcels: string[] = [];
  let orders: Orders = {};
  let isOpen = true;
  let turn: Promise<unknown> = Promise.resolve();

  const save = () => writeFile(remotePaths(repo, id).holder, JSON.stringify({ worker: name, taken } satisfies Holder));
  save();

  const isStopped = () => inbox.holds('stop') || savedSummary(repo, id)?.state === 'stopped';

  async function takeIn({ id: letter, hasParcel, wakes: isMeantToWake, unattended, pool }: Letter): Promise<void> {
    if (!isOpen || taken.includes(letter)) return;
    const parcel = hasParcel ? await fetchParcel(fleet, id, letter) : undefined;
    if (!isOpen) return;
    parcel?.unpack();
    const membership = membershipOf(repo, id);
    if (pool && membership) writeMembership(repo, id, { ...membership, pool });
    // A batch goes by what it last saw, and a person may have stopped the run since.
    const wakes = isMeantToWake && !(pool && isStopped());
    orders = {
      wakes: wakes || orders.wakes,
      resumes: wakes ? !hasParcel : orders.resumes,
      unattended: unattended ?? orders.unattended,
      reopening: parcel?.reopening ?? orders.reopening,
    };
    taken.push(letter);
    save();
    if (hasParcel) parcels.push(letter);
  }

  return {
    earlierWorker,
    taken,
    receive(letter: Letter): Promise<void> {
      const received = turn.then(() => takeIn(letter));
      turn = received.catch(() => {});
      return received;
    },
    takeOrders(): Orders {
      const given = orders;
      // The next drive only takes the stop, so a resume that came after it is for the one that follows.
      orders = { resumes: given.resumes && inbox.holds('stop') };
      return given;
    },
    /** Whether something came that the run has not acted on. */
    hasUnread: ({ gates }: Pick<RunSummary, 'gates'>): boolean =>
      orders.reopening !== undefined ||
      orders.resumes === true ||
      gates.some(({ key }) => inbox.replyTo(key)) ||
      inbox.holds('stop') ||
      inbox.holds('back'),
    /** Later letters stay with the workflow. */
    close: () => void (isOpen = false),
    /** Only once a checkpoint has what they held. */
    dropParcels: () => dropParcels(fleet, id, parcels),
  };
}

export type Mailbox = ReturnType<typeof openMailbox>;
