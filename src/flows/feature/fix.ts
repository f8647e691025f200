import { withoutRows } from '../../artifacts/ledger.ts';
import type { Section } from '../../contracts/brief.ts';
import type { Run } from '../../engine/flow.ts';
import type { Row } from '../../engine/rows.ts';
import type { WaveTask } from '../shared/plan.ts';
import { isSound, problemsBrief, proveUntilSound, proveWork } from '../shared/prove.ts';
import { withLowerBar } from '../shared/work.ts';
import { write, type Written } from '../shared/write.ts';
import { briefOf, type Feature } from './feature.ts';
import { fixByLayers } from './layered/verify.ts';
import type { Raised } from './phase.ts';
import { retireDecisions } from './progress.ts';

export interface Pass {
  /** The task or layer whose pass it was. */
  task?: string;
  kind: string;
  written: Written;
}

/** What the writers did, for the implementation's artifact and gate. */
export interface Build {
  passes: Pass[];
  /** How many passes have had their risks decided at a gate. */
  disposed: number;
  /** What the new tests did before the code existed. */
  red?: { verified: boolean; failing: string[] };
  /** Whether a failed check or a finding was more than the writer could put right. */
  troubled: boolean;
  /** Whether one of several writers reached outside its own paths. */
  strayed: boolean;
  /** The plan's tasks that are still to do. */
  left: WaveTask[];
}

export function newBuild(left: WaveTask[] = []): Build {
  return { passes: [], disposed: 0, troubled: false, strayed: false, left };
}

export const raisedBy = (passes: Pass[]): Raised => ({
  risks: passes.flatMap(({ written }) => written.risks),
  questions: passes.flatMap(({ written }) => written.questions),
  constraints: passes.flatMap(({ written }) => written.constraints),
});

/** A writer gets the plan with the impact assessment's warnings, or in a quick fix the whole assessment. */
export const writerBrief = (feature: Feature): Section[] =>
  feature.documents.plan
    ? [
        ...briefOf(feature, 'context', 'triage', 'impact warnings', 'requirements', 'architecture', 'plan'),
        ...(feature.assignment ?? []),
      ]
    : briefOf(feature, 'context', 'triage', 'impact', 'requirements', 'architecture');

/** One more call of the implementer, on work that exists. `rows` are the findings that `what` lists. */
export function fix(run: Run, feature: Feature, what: Section[], rows: Row[] = []): Promise<Written> {
  const { work, reviewBase, layered } = feature;
  if (layered) return fixByLayers(run, feature, layered, what);
  const brief = [
    ...writerBrief({ ...feature, ledger: withoutRows(feature.ledger, rows) }),
    { title: 'The change so far', diff: { from: reviewBase, to: work.head } },
    ...what,
  ];
  return write(run, work, { role: feature.implementer ?? 'implementer-coder', task: 'fix', brief });
}

/** While tasks are left, their criteria are not due, nor are the tests that failed before any change. */
function onWhatIsDue<T>({ work, tasks = [], baseline }: Feature, left: WaveTask[], act: () => Promise<T>) {
  if (left.length === 0 && !work.worktree) return act();
  const due = tasks.filter((task) => !left.includes(task)).flatMap((task) => task.criteria);
  const failed = baseline?.checks.flatMap(({ passed, failing, name }) => (passed ? [] : failing[0] ? failing : name));
  return withLowerBar(work, due, failed ?? [], act);
}

/** Proves the work as it stands, with the implementer repairing what does not hold. */
export async function proveFeature(
  run: Run,
  feature: Feature,
  scope: 'related' | 'full',
  build?: Build,
): Promise<void> {
  const { work } = feature;
  retireDecisions(feature);
  async function repair(problems: Section[]): Promise<void> {
    const written = await fix(run, feature, problems);
    build?.passes.push({ kind: 'repair', written });
  }
  const troubled = await onWhatIsDue(feature, build?.left ?? [], async () => {
    if (!work.worktree) return (await proveUntilSound(run, work, scope, repair)).asked;
    // A task gets one repair. What is left is settled on the joined tree, where a person can step in.
    await proveWork(run, work, scope);
    if (isSound(work)) return false;
    await repair(problemsBrief(work));
    await proveWork(run, work, scope);
    return !isSound(work);
  });
  if (build && troubled) build.troubled = true;
}
