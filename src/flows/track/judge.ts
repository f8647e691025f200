import pLimit from 'p-limit';
import type { Section } from '../../contracts/brief.ts';
import type { TaskResult } from '../../contracts/results.ts';
import { plural } from '../../lib/format.ts';
import { type Case, JUDGES, misquoted, quotes, shortHash, type Signal } from './rules/chain.ts';
import type { Verdict } from './rules/formats.ts';
import type { Run } from '../../engine/flow.ts';
import { callAgent } from '../shared/call.ts';
import { save, type Track, textsOf, tiersOf } from './track.ts';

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
export async function recordVerdicts(run: Run, track: Track, message: string, fresh: Verdict[]): Promise<void> {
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
  const calls = JUDGES.flatMap((role) =>
    inCalls(
      claims.filter((claim) => claim.judge === role),
      MOST_CLAIMS_A_CALL[track.input.lean ? 'lean' : 'thorough'],
    ).map((group) => ({
      role,
      group,
      scope: run.scope(run.next('judge')),
    })),
  );
  const verdicts = await pLimit(track.settings.parallel).map(calls, ({ role, group, scope }) =>
    verdictsOn(scope, track, role, group),
  );
  await recordVerdicts(run, track, `Record ${plural(claims.length, 'verdict')}`, verdicts.flat());
}

/** Records a person's signature on these verdicts. It lapses when a claim or its evidence changes. */
export function sign(run: Run, track: Track, signals: Signal[], signed: Verdict['signed']): Promise<void> {
  const hashes = new Set(signals.map((signal) => shortHash(signal.case?.hash ?? '')));
  const verdicts = verdictsOf(track).filter(({ hash }) => hashes.has(hash));
  return recordVerdicts(
    run,
    track,
    "Record a person's ruling",
    verdicts.map((verdict) => ({ ...verdict, signed })),
  );
}
