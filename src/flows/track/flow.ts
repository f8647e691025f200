import type { Section } from '../../contracts/brief.ts';
import type { Outcome, Run } from '../../engine/flow.ts';
import { startBaseline } from '../shared/baseline.ts';
import { newRepairs, proveUntilSound } from '../shared/prove.ts';
import { reviseBy, type Revision } from '../shared/revision.ts';
import { accountForWork, isFullyProven, seal } from '../shared/seal.ts';
import { newWork, resetNotes, setCriteria, takePersonsEdits } from '../shared/work.ts';
import { writeAdr } from './adr.ts';
import { adrBrief, designBrief, itemsForTypes } from './briefs.ts';
import { designPhase } from './design.ts';
import { diagnose } from './diagnose.ts';
import { awaitBaseline, implement, rework } from './implement.ts';
import { linesOf, signalsBrief } from './judge.ts';
import { showGate } from './research.ts';
import { removeDuplication, review } from './review.ts';
import { describeColors, JUDGES, type Signal } from './rules/chain.ts';
import { describeChange } from './rules/change.ts';
import { RECORDS } from './rules/layout.ts';
import {
  builtCriteria,
  type Carried,
  type Phase,
  PHASES,
  readAt,
  type Redo,
  refresh,
  type Track,
  type TrackInput,
} from './track.ts';

interface PhaseDefinition {
  /** Does nothing where nothing is due, unless it is `asked`. */
  perform(run: Run, track: Track, asked?: Section[], onlyFollows?: boolean): Promise<Redo | void>;
  roles: string[];
  /** The part of the design that this phase's author works from. When it changes, the author is called again. */
  restsOn?(track: Track): Section[];
  command?: string;
}

const [CHAIN_1, CHAIN_2, OBLIGATION, WAIVER, DRY] = JUDGES;

const DEFINITIONS: Record<Phase, PhaseDefinition> = {
  adr: { perform: writeAdr, roles: ['adr-editor', 'adr-diagnoser', 'researcher'] },
  spec: { perform: designPhase('spec'), roles: ['spec-designer', CHAIN_1], restsOn: adrBrief },
  types: {
    perform: designPhase('types'),
    roles: ['type-designer', CHAIN_2],
    restsOn: (track) => [track.input.lean ? itemsForTypes(track) : designBrief(track)[0]],
    command: 'type-design',
  },
  plan: { perform: designPhase('plan'), roles: ['impl-planner'], restsOn: designBrief, command: 'impl-plan' },
  implementation: { perform: implement, roles: ['implementer', OBLIGATION, WAIVER], command: 'implement' },
  dry: { perform: removeDuplication, roles: [DRY, 'dry-fix-lead'] },
  review: {
    perform: review,
    roles: ['reviewer', 'review-fix-lead', 'pr-reviewer', 'rollback-diagnoser'],
    command: 'review',
  },
};

function basisOf(track: Track, phase: Phase): string {
  return (DEFINITIONS[phase].restsOn?.(track) ?? [])
    .map((section) => ('text' in section ? `${section.text}\n` : ''))
    .join('');
}

/** Goes through the phases once, or until one sends the track back. */
async function runPhases(run: Run, track: Track, phases: Phase[], redo?: Redo): Promise<Redo | undefined> {
  const bases = new Map(phases.map((phase) => [phase, basisOf(track, phase)]));
  for (const phase of phases) {
    const [before = '', now] = [bases.get(phase), basisOf(track, phase)];
    const follow =
      before.trim() && before !== now
        ? [{ title: 'What has changed in what you work from', text: describeChange(before, now) }]
        : undefined;
    const asked = redo?.phase === phase ? redo.brief : undefined;
    const next = await DEFINITIONS[phase].perform(run.scope(run.next(phase)), track, asked ?? follow, !asked);
    if (next) return next;
  }
  return undefined;
}

/** Asks what to do about informal grounds. Those of a spec item go into the ADR, and those of an entry into the spec. */
async function recordGrounds(run: Run, track: Track, informal: Signal[]): Promise<Redo> {
  const inSpec = informal.filter(({ link }) => link === 'spec');
  const [signals, own, above] =
    inSpec.length > 0 ? ([inSpec, 'spec', 'adr'] as const) : ([informal, 'types', 'spec'] as const);
  const { choice, text = '' } = await showGate(run, track, {
    id: 'yellow',
    title: 'A track cannot end with yellow signals',
    attention: linesOf(signals),
    choices: {
      approve: `have these recorded in the ${above === 'adr' ? 'ADR' : above}`,
      changes: `have the ${own} revised, with your advice`,
    },
  });
  if (choice === 'changes') return { phase: own, brief: [...signalsBrief(signals), { person: text }] };
  const items = signals.map(({ id, text, why }) => `${id} ${text}\n  ${why}`).join('\n');
  return {
    phase: above,
    brief: [{ say: 'These have nothing to cite. Record what each rests on.' }, { title: 'Items', text: items }],
  };
}

/** Asks the person to fix signals that no phase could, which happens with files that were edited by hand. */
function askForRepair(run: Run, track: Track, open: Signal[]) {
  const choices = { approve: 'check again, after your own fix in the worktree' };
  return showGate(run, track, { id: 'signals', title: 'The chain is not whole', attention: linesOf(open), choices });
}

function conclude({ work, kept, reviewed, research, signals, left }: Track, outcome: Outcome): Outcome {
  const carried: Carried = { work, kept, reviewed, research };
  return { ...outcome, lines: [`Signals: ${describeColors(signals)}`, ...outcome.lines, ...left], carried };
}

async function begin(run: Run, input: TrackInput, phases: Phase[]): Promise<Track> {
  const roles = phases.flatMap((phase) => DEFINITIONS[phase].roles);
  const { notes } = await run.step('setup', 'setup', { roles });
  const settings = await run.step('tiers', 'track-setup', { roles });
  const { work = { ...newWork(input.base), allow: [...RECORDS] }, ...carried } = structuredClone<Partial<Carried>>(
    input.carried ?? {},
  );
  resetNotes(work, notes);
  if (input.carried && !input.revision) await takePersonsEdits(run, work);
  const reading = await readAt(run, 'reading', input.id, work.head);
  const kept = carried.kept ?? Object.keys(reading.documents.bindings?.criteria ?? {});
  const fresh = { research: [], left: [], wishes: [], unapproved: new Map() };
  const track: Track = { input, settings, work, ...fresh, ...carried, kept, ...reading, readAt: work.head };
  setCriteria(work, builtCriteria(track));
  return track;
}

/** Goes through the phases until every signal is blue and the branch is proven. */
async function complete(run: Run, track: Track, phases: Phase[], redo?: Redo): Promise<Outcome> {
  const { work } = track;
  const final = run.scope('final');
  // A repair here sends the track through its phases again, where another check may undo it.
  const [forProof, forSignals] = [newRepairs(), newRepairs()];
  for (;;) {
    const start = work.head;
    redo = await runPhases(run, track, phases, redo);
    const informal = track.signals.filter(({ awaits }) => awaits === 'record');
    if (!redo && informal.length > 0) redo = await recordGrounds(final, track, informal);
    const open = track.signals.filter(({ color }) => color !== 'blue');
    if (!redo && open.length > 0 && (work.head === start || forSignals.left-- <= 0))
      await askForRepair(final, track, open);
    if (redo || open.length > 0) continue;
    if (work.head === work.base) return { result: 'reported', lines: ['Nothing had to change.', ...work.notes] };

    const settled = work.head;
    await awaitBaseline(final, track);
    if (!isFullyProven(work))
      await proveUntilSound(final, work, 'full', (brief) => rework(final, track, brief), forProof);
    // A task's paths only say where it may write. The signals have compared the plan with the code.
    await accountForWork(final, work, []);
    if (work.head !== settled) await refresh(final, track);
    else return seal(final, work);
  }
}

/** Revises a finished track. The diagnoser picks the phase to redo. */
function revise(run: Run, track: Track, phases: Phase[], revision: Revision): Promise<Outcome> {
  // Review from the new base, so that its commits are left out.
  if (revision.onto) track.reviewed = undefined;
  return reviseBy(run, track.work, revision, async (asked) => {
    const diagnosis = run.scope('diagnosis');
    await refresh(diagnosis, track);
    return complete(run, track, phases, asked.length > 0 ? await diagnose(diagnosis, track, asked) : undefined);
  });
}

/** `kairos track`: from a decision to code, until every signal is blue and the branch is proven. */
export async function trackFlow(run: Run, input: TrackInput): Promise<Outcome> {
  const { id, only, advice, finding, revision } = input;
  const phases = PHASES.slice(0, only && PHASES.indexOf(only) + 1).filter((phase) => phase !== 'dry' || input.dry);
  const track = await begin(run.scope('start'), input, phases);
  const { work } = track;
  if (revision) return conclude(track, await revise(run, track, phases, revision));
  const writesCode = phases.includes('implementation');
  if (writesCode && input.opening) track.baseline = startBaseline(run.scope('baseline'), work);

  let redo: Redo | undefined;
  if (finding) redo = await diagnose(run.scope('diagnosis'), track, [{ person: finding }]);
  else if (only && (advice || !writesCode)) redo = { phase: only, brief: advice ? [{ person: advice }] : [] };
  if (only === 'review') track.reviewed = undefined;
  if (!writesCode) {
    do redo = await runPhases(run, track, phases, redo);
    while (redo);
    const next = DEFINITIONS[PHASES[phases.length] ?? 'review'].command;
    return conclude(track, {
      result: 'reported',
      lines: [`Go on with: kairos track ${next} ${id}, or kairos track continue ${id}`],
    });
  }
  return conclude(track, await complete(run, track, phases, redo));
}
