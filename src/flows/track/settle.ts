import type { Section } from '../../contracts/brief.ts';
import { describeSignal, type Link, type Signal } from './rules/chain.ts';
import { trackPath } from './rules/layout.ts';
import type { Run } from '../../engine/flow.ts';
import { newRepairs, type Repairs } from '../shared/prove.ts';
import { requireAdrs } from './adr.ts';
import { judge, sign } from './judge.ts';
import { showGate } from './research.ts';
import type { Track } from './track.ts';

const MOST_SHOWN = 20;

export const onLinks = (track: Track, ...links: Link[]): Signal[] =>
  track.signals.filter(({ link }) => links.includes(link as Link));

export function linesOf(signals: Signal[]): string[] {
  const more = signals.length > MOST_SHOWN ? [`And ${signals.length - MOST_SHOWN} more: kairos track status`] : [];
  return [...signals.slice(0, MOST_SHOWN).map(describeSignal), ...more];
}

export const signalsBrief = (signals: Signal[]): Section[] => [
  { say: 'The engine checked the chain, and these do not hold. Fix the cause of each.' },
  { title: 'Signals', text: signals.map(describeSignal).join('\n') },
];

interface Settling {
  /** The role that is sent back to fix these signals. */
  author: string;
  look(): Signal[] | Promise<Signal[]>;
  repair(brief: Section[], red: Signal[]): Promise<unknown>;
  /** With none left, a person is asked before the author is called. */
  repairs?: Repairs;
}

const redOnes = (signals: Signal[]) => signals.filter(({ color }) => color === 'red');

/**
 * Has what is open judged and what is red repaired, until nothing is red. Past the cap a person decides: they may
 * overrule a judge, but never a reference that leads nowhere.
 */
export async function fixSignals(run: Run, track: Track, settling: Settling): Promise<void> {
  const { repairs = newRepairs() } = settling;
  let last = '';
  for (;;) {
    await requireAdrs(run, track);
    let signals = await settling.look();
    const isBroken = redOnes(signals).some((signal) => !signal.case);
    if (!isBroken && signals.some(({ awaits }) => awaits === 'judge')) {
      await judge(run, track, signals);
      signals = await settling.look();
    }
    const red = redOnes(signals);
    if (red.length === 0) return;

    // The author is not sent back for a judge's doubt, or to overwrite a file that a person made unreadable.
    const faults = track.documents.unreadable.length > 0 ? [] : red.filter(({ awaits }) => awaits !== 'judge');
    const state = JSON.stringify(faults);
    if (faults.length > 0 && state !== last && repairs.left-- > 0) {
      last = state;
      await settling.repair(signalsBrief(faults), faults);
      continue;
    }
    const answer = await showGate(run, track, {
      id: 'signals',
      title: 'The chain has red signals',
      attention: linesOf(red),
      needsReason: !isBroken,
      choices: {
        approve: isBroken
          ? `check again, after your own fix in the worktree; the track is in ${trackPath(track.input.id)}`
          : 'overrule the judge on these, with a reason',
        changes: `send them back to ${settling.author}, with your advice`,
      },
    });
    repairs.left = 0;
    if (answer.choice === 'changes') await settling.repair([...signalsBrief(red), { person: answer.text ?? '' }], red);
    else if (!isBroken) await sign(run, track, red, { by: answer.by, reason: answer.text });
  }
}
