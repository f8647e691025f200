import pLimit from 'p-limit';
import type { Section } from '../../contracts/brief.ts';
import type { TaskResult } from '../../contracts/results.ts';
import type { Run } from '../../engine/flow.ts';
import { plural } from '../../lib/format.ts';
import { callAgent } from '../shared/call.ts';
import { newRepairs, type Repairs } from '../shared/prove.ts';
import { requireAdrs } from './adr.ts';
import { showGate } from './research.ts';
import {
  type Case,
  describeSignal,
  JUDGES,
  type Link,
  misquoted,
  quotes,
  shortHash,
  type Signal,
} from './rules/chain.ts';
import type { Verdict } from './rules/formats.ts';
import { trackPath } from './rules/layout.ts';
import { save, textsOf, tiersOf, type Track } from './track.ts';

/** Recorded runs of 0.1.0, which were all thorough, replay only with the smaller size. */
const MOST_CLAIMS_A_CALL = { lean: 40, thorough: 25 };
const MOST_CHARACTERS_A_CALL = 60_000;

type Claim = Case & Pick<Signal, 'link' | 'id'>;

/** Claims on the same evidence stay together, so that it is sent once. */
function inCalls(claims: Claim[], most: number): Claim[][] {
  const calls: Claim[][] = [];
  let size = Infinity;
  for (const claim of claims.toSorted((a, b) => Number(a.evidence > b.evidence) - Number(a.evidence < b.evidence))) {
    if (size > MOST_CHARACTERS_A_CALL || calls.at(-1)?.length === most) {
      calls.push([]);
      size = 0;
    }
    size += claim.claim.length + (calls.at(-1)?.at(-1)?.evidence === claim.evidence ? 0 : claim.evidence.length);
    calls.at(-1)?.push(claim);
  }
  return calls;
}

const briefOf = (claims: Claim[]): Section[] =>
  claims.flatMap(({ id, claim, evidence }, index) => [
    { title: 'Evidence', text: evidence === claims[index - 1]?.evidence ? '' : evidence },
    { title: `Claim ${id}`, text: claim },
  ]);

/** A pass that the fast tier gives stands, and the rest go to the final tier. A wrong quotation gets one more try. */
async function verdictsOn(run: Run, track: Track, role: string, claims: Claim[]): Promise<Verdict[]> {
  const verdicts = new Map<string, Verdict>();
  const misquotedIds = new Set<string>();
  function verdictOn({ link, id, hash, evidence }: Claim, result: TaskResult<'judge'>): Verdict {
    const ruling = result.verdicts.find((each) => each.id.replace(/^claim /i, '') === id);
    misquotedIds.delete(id);
    if (!ruling) return { link, id, hash, verdict: 'pending', reason: 'it gave no verdict' };
    const { verdict, quote, reason } = ruling;
    if (verdict !== 'pass') return { link, id, hash, verdict, reason };
    if (quotes(evidence, quote)) return { link, id, hash, verdict };
    misquotedIds.add(id);
    return { link, id, hash, verdict: 'pending', reason: misquoted(quote) };
  }
  async function callJudge(tier: 'fast' | 'final', isOpen: (id: string) => boolean, say = ''): Promise<void> {
    const open = claims.filter(({ id }) => isOpen(id));
    if (open.length === 0) return;
    const brief = [...briefOf(open), { say }];
    const { result } = await callAgent(run, { role, task: 'judge', commit: track.work.head, tier, brief });
    for (const claim of open) verdicts.set(claim.id, verdictOn(claim, result));
  }
  for (const tier of tiersOf(track, role)) await callJudge(tier, (id) => verdicts.get(id)?.verdict !== 'pass');
  await callJudge('final', (id) => misquotedIds.has(id), 'Copy each quotation exactly.');
  return [...verdicts.values()];
}

const verdictsOf = ({ documents, renewed = {} }: Track): Verdict[] =>
  (documents.verdicts?.verdicts ?? []).map((each) => ({
    ...each,
    hash: renewed[shortHash(each.hash)] ?? shortHash(each.hash),
  }));

/** Puts verdicts on record, each in place of the last one on the same item. */
async function recordVerdicts(run: Run, track: Track, message: string, fresh: Verdict[]): Promise<void> {
  const keysOf = ({ link, id, hash }: Verdict) => [`${link} ${id}`, shortHash(hash)];
  const replaced = new Set(fresh.flatMap(keysOf));
  const inUse = new Set(track.signals.flatMap(({ link, id, awaits }) => (awaits === 'judge' ? [] : `${link} ${id}`)));
  const kept = verdictsOf(track).filter(
    (old) =>
      !keysOf(old).some((key) => replaced.has(key)) && (old.link === 'dry' || inUse.has(`${old.link} ${old.id}`)),
  );
  const verdicts = [...kept, ...fresh].map((each) => ({ ...each, hash: shortHash(each.hash), quote: undefined }));
  await save(run, track, message, textsOf(track, { verdicts: { schema_version: 2, verdicts } }));
}

/** Has the signals that await a verdict judged, each by the role for its link. */
export async function judge(run: Run, track: Track, signals: Signal[]): Promise<void> {
  const claims = signals.flatMap(({ link, id, awaits, case: open }) =>
    awaits === 'judge' && open ? { ...open, link, id } : [],
  );
  if (claims.length === 0) return;
  const most = MOST_CLAIMS_A_CALL[track.input.lean ? 'lean' : 'thorough'];
  const calls = JUDGES.flatMap((role) => {
    const own = claims.filter((claim) => claim.judge === role);
    return inCalls(own, most).map((group) => [run.scope(run.next('judge')), track, role, group] as const);
  });
  const verdicts = await pLimit(track.settings.parallel).map(calls, (call) => verdictsOn(...call));
  await recordVerdicts(run, track, `Record ${plural(claims.length, 'verdict')}`, verdicts.flat());
}

/** Records a person's signature on these verdicts. It lapses when a claim or its evidence changes. */
export function sign(run: Run, track: Track, signals: Signal[], signed: Verdict['signed']): Promise<void> {
  const hashes = new Set(signals.map((signal) => shortHash(signal.case?.hash ?? '')));
  const verdicts = verdictsOf(track).flatMap((verdict) => (hashes.has(verdict.hash) ? { ...verdict, signed } : []));
  return recordVerdicts(run, track, "Record a person's ruling", verdicts);
}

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
