import type { Section } from '../../contracts/brief.ts';
import type { TaskResult } from '../../contracts/results.ts';
import type { Run } from '../../engine/flow.ts';
import type { Gate } from '../../engine/gate.ts';
import { callAgent } from '../shared/call.ts';
import { grant, union } from '../shared/work.ts';
import { adrBrief, designBrief, filesBrief, planBrief } from './briefs.ts';
import { showGate, withResearch } from './research.ts';
import { describeSignal, type Link } from './rules/chain.ts';
import { describeChange } from './rules/change.ts';
import { describeItem, entriesOf, itemsOf, tasksOf } from './rules/documents.ts';
import { CATALOGUE_SUFFIX, FILES, toJson, trackPath } from './rules/layout.ts';
import { derivePlan, oversized } from './rules/plan.ts';
import { planView, specView, typesView } from './rules/views.ts';
import { linesOf, onLinks, fixSignals } from './settle.ts';
import { openTasks, save, textsOf, type Track } from './track.ts';

const LAST_VERSION = 'Your last version, to revise';

/** A role whose result becomes files of the track, which a person approves from a view of them. */
interface Author<T extends 'spec' | 'types' | 'impl-plan'> {
  role: string;
  task: T;
  link: Link;
  brief(track: Track): Section[];
  texts(track: Track, result: TaskResult<T>): Record<string, string>;
  /** Undefined until there is something to view. */
  view(track: Track): string | undefined;
  gate(track: Track): Pick<Gate, 'title' | 'decided' | 'attention' | 'next'>;
  /** Whether files that are there already still need this person's yes. */
  needsYes?(track: Track): boolean;
  onApproval?(track: Track): void;
}

const linesChanged = (before: string, after: string) =>
  describeChange(before, after)
    .split('\n')
    .filter((line) => /^[+-]./.test(line));

function phaseOf<T extends 'spec' | 'types' | 'impl-plan'>(author: Author<T>) {
  const { role, task, link } = author;
  const file = `${link}.md`;
  return async (run: Run, track: Track, asked?: Section[]): Promise<void> => {
    const look = () => onLinks(track, link);
    const informal = () => look().filter(({ awaits }) => awaits === 'record');
    const requests = [...(asked ?? [])];
    let isDue = author.needsYes?.(track) ?? false;
    let seen = author.view(track);

    async function write(problems: Section[] = []): Promise<void> {
      const unrecorded = { title: 'Yellow until it cites its ground', text: informal().map(describeSignal).join('\n') };
      const brief = [...author.brief(track), unrecorded, ...requests, ...problems];
      const result = await withResearch(run, track, async (answers) => {
        return (await callAgent(run, { role, task, commit: track.work.head, brief: [...brief, ...answers] })).result;
      });
      await save(run, track, `Write the ${link} of ${track.input.id}`, author.texts(track, result));
      isDue = true;
    }

    if (asked || (seen === undefined && track.documents.unreadable.length === 0)) await write();
    for (;;) {
      await fixSignals(run, track, {
        author: role,
        look,
        repair: write,
        // If this phase was not asked for, a person is asked before its author is called.
        repairs: !isDue && track.input.only !== undefined ? { left: 0 } : undefined,
      });
      const view = author.view(track) ?? '';
      if (!isDue) return author.onApproval?.(track);
      await run.step(run.next('artifacts'), 'artifacts', { texts: { [file]: view } });
      const gate = author.gate(track);
      const attention = [...linesOf(informal()), ...(gate.attention ?? [])];
      const {
        choice,
        text = '',
        edits,
      } = await showGate(run, track, {
        ...gate,
        id: link,
        changed: seen === undefined ? [] : linesChanged(seen, view),
        attention,
        artifacts: [file],
        choices: { approve: 'go on', changes: `have ${role} revise it` },
        clear: attention.length === 0,
      });
      seen = view;
      isDue = false;
      // The view is made from the JSON, so an edit of it is a request to its author.
      const edit =
        edits[file] && `Make the changes that I made in this view of it:\n${describeChange(view, edits[file])}`;
      const wishes = [choice === 'changes' && text, edit].filter(Boolean).join('\n\n');
      if (!wishes) continue;
      requests.push({ person: wishes });
      await write();
    }
  };
}

export const designSpec = phaseOf({
  role: 'spec-designer',
  task: 'spec',
  link: 'spec',
  brief: (track) => [
    ...adrBrief(track),
    filesBrief(track),
    { title: LAST_VERSION, text: JSON.stringify(track.documents.spec) ?? '' },
  ],
  texts(track, result) {
    const { research: _, ...spec } = result;
    return textsOf(track, { spec: { schema_version: 2, ...spec } });
  },
  view: ({ documents, signals }) => documents.spec && specView(documents, signals),
  gate: ({ documents }) => ({ title: 'Spec', decided: itemsOf(documents).map(describeItem), next: 'type-designer' }),
});

export const designTypes = phaseOf({
  role: 'type-designer',
  task: 'types',
  link: 'types',
  brief(track) {
    const [spec, entries] = designBrief(track);
    return [...adrBrief(track), filesBrief(track), spec, { ...entries, title: LAST_VERSION }];
  },
  texts({ input: { id }, documents }, { layers }) {
    const spec = trackPath(id, FILES.spec);
    // A layer that is no longer given is emptied.
    const texts = [...documents.catalogues.map(({ layer }) => ({ layer, entries: [] })), ...layers].map(
      ({ layer, entries }) => {
        const cited = entries.map((entry) => ({
          ...entry,
          spec_refs: entry.spec_refs.map((anchor) => ({ file: spec, anchor })),
        }));
        return [trackPath(id, layer + CATALOGUE_SUFFIX), toJson({ schema_version: 1, layer, entries: cited })];
      },
    );
    return Object.fromEntries(texts);
  },
  view: ({ documents, signals }) => documents.catalogues[0] && typesView(documents, signals),
  gate: ({ documents }) => ({
    title: 'Types',
    decided: entriesOf(documents).map(
      ({ id, action, file, signature }) => `${action} ${id} in ${file}${signature ? `: ${signature}` : ''}`,
    ),
    next: 'impl-planner',
  }),
});

/** What the plan asks for that this branch has not been allowed yet. */
function requestsIn(track: Track): string[] {
  const { work, documents } = track;
  const { packages = [], test_changes: tests = [] } = openTasks(track).length > 0 ? (documents.plan ?? {}) : {};
  return [
    ...packages.filter((name) => !work.packages.includes(name)).map((name) => `It adds the package ${name}`),
    ...tests.filter((test) => !work.mayChangeTests.includes(test)).map((test) => `It changes what ${test} expects`),
  ];
}

export const planTasks = phaseOf({
  role: 'impl-planner',
  task: 'impl-plan',
  link: 'plan',
  brief: (track) => [
    ...designBrief(track),
    filesBrief(track),
    { say: `The ceiling is ${track.settings.batchLines} lines, code and tests together.` },
    planBrief(track, `${LAST_VERSION}. What is done is in the code, and stays there unless a task removes it`),
  ],
  texts: (track, result) => textsOf(track, derivePlan(track.documents, result, track.settings.batchLines)),
  view: ({ documents }) => documents.plan && planView(documents),
  gate: (track) => ({
    title: 'Plan',
    decided: [
      `It may write ${union(...tasksOf(track.documents).map(({ paths }) => paths)).join(', ')}, and test files`,
      ...openTasks(track).map(({ id, scope, description }) => `${id} (${scope}) ${description}`),
    ],
    attention: [
      ...requestsIn(track),
      ...oversized(track.documents, track.settings.batchLines).map(
        (id) => `${id} is over ${track.settings.batchLines} lines, and gives no reason`,
      ),
    ],
    next: 'implementer',
  }),
  needsYes: (track) => requestsIn(track).length > 0,
  onApproval(track) {
    const { work, documents } = track;
    grant(work, { paths: tasksOf(documents).flatMap(({ paths }) => paths) });
    if (openTasks(track).length === 0) return;
    grant(work, { packages: documents.plan?.packages, testChanges: documents.plan?.test_changes });
  },
});
