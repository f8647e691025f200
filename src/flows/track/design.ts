import type { Section } from '../../contracts/brief.ts';
import type { Run } from '../../engine/flow.ts';
import { callAgent } from '../shared/call.ts';
import { grant } from '../shared/work.ts';
import { type Author, AUTHORS } from './authors.ts';
import { diagnose } from './diagnose.ts';
import { fixSignals, linesOf, onLinks } from './judge.ts';
import { showGate, withResearch } from './research.ts';
import { describeSignal } from './rules/chain.ts';
import { describeChange } from './rules/change.ts';
import { tasksOf } from './rules/documents.ts';
import { type DesignPart, openTasks, type Redo, save, type Track } from './track.ts';

const PARTS = ['spec', 'types', 'plan'] as const;
/** A longer spec is shown before types and a plan are paid for. */
const MOST_ITEMS_IN_ONE_GATE = 30;

const informalIn = (track: Track, part: DesignPart) =>
  onLinks(track, ...AUTHORS[part].links).filter(({ awaits }) => awaits === 'record');

function linesChanged(before: string[], now: string[]): string[] {
  const [had, has] = [new Set(before), new Set(now)];
  return [
    ...before.flatMap((line) => (has.has(line) ? [] : `- ${line}`)),
    ...now.flatMap((line) => (had.has(line) ? [] : `+ ${line}`)),
  ];
}

/** Whether the gate comes after this part. Otherwise the part is shown with the later ones. */
function isGateDue(track: Track, part: DesignPart): boolean {
  const { input, unapproved } = track;
  if (unapproved.size === 0) return false;
  if (!input.lean || part === 'plan' || part === input.only) return true;
  const size = linesChanged(unapproved.get('spec') ?? [], AUTHORS.spec.lines(track)).length;
  return part === 'spec' && (size > MOST_ITEMS_IN_ONE_GATE || informalIn(track, part).length > 0);
}

/** Shows every part that awaits approval at one gate. Gives what the person wants changed, if anything. */
async function approveDesign(run: Run, track: Track, last: DesignPart): Promise<Redo | undefined> {
  const parts = PARTS.filter((part) => track.unapproved.has(part));
  const [first = last] = parts;
  const views = Object.fromEntries(parts.map((part) => [`${part}.md`, AUTHORS[part].view(track) ?? '']));
  await run.step(run.next('artifacts'), 'artifacts', { texts: views });
  const shown = parts.map((part) => ({
    part,
    before: track.unapproved.get(part) ?? [],
    now: AUTHORS[part].lines(track),
  }));
  const attention = parts.flatMap((part) => [
    ...linesOf(informalIn(track, part)),
    ...(AUTHORS[part].requests?.(track) ?? []),
    ...(AUTHORS[part].warnings?.(track) ?? []),
  ]);
  const isSingle = parts.length === 1;
  const { choice, text, edits } = await showGate(run, track, {
    id: isSingle ? first : 'design',
    title: isSingle ? AUTHORS[first].title : `Design: ${parts.join(', ')}`,
    changed: shown.flatMap(({ before, now }) => (before.length > 0 ? linesChanged(before, now) : [])),
    decided: shown.flatMap(({ before, now }) => (before.length > 0 ? [] : now)),
    attention,
    artifacts: Object.keys(views),
    choices: {
      approve: 'go on',
      changes: isSingle
        ? `have ${AUTHORS[first].role} revise it`
        : 'say what to change; start with spec:, types: or plan: if you know which',
    },
    next: AUTHORS[last].next,
    clear: attention.length === 0,
  });

  // A view is made from the JSON, so an edit of it is a request to its author.
  const edited = parts.filter((part) => edits[`${part}.md`]);
  const editsAsked = edited.map((part) => {
    const file = `${part}.md`;
    return `Make the changes that I made in the view ${file}:\n${describeChange(views[file] ?? '', edits[file] ?? '')}`;
  });
  const words = choice === 'changes' ? (text ?? '') : '';
  const brief = [words, ...editsAsked].filter(Boolean).map((person) => ({ person }));
  track.wishes = edited.length + Number(words !== '') > 1 && !isSingle ? brief : [];
  if (brief.length === 0) {
    track.unapproved.clear();
    return undefined;
  }
  for (const { part, now } of shown) track.unapproved.set(part, now);
  const named = PARTS.slice(0, PARTS.indexOf(last) + 1).find((part) => words.toLowerCase().startsWith(`${part}:`));
  const phase = PARTS.find((part) => part === named || edited.includes(part)) ?? (isSingle ? first : undefined);
  const redo = phase
    ? { phase, brief }
    : await diagnose(run, track, [{ say: 'The person says this of the design.' }, ...brief]);
  // A wish that is only about the code goes into the tasks, since no code has been written for it yet.
  return redo.phase === 'implementation' ? { ...redo, phase: last } : redo;
}

function grantPlan(track: Track): void {
  const { work, documents } = track;
  grant(work, { paths: tasksOf(documents).flatMap(({ paths }) => paths) });
  if (openTasks(track).length === 0) return;
  grant(work, { packages: documents.plan?.packages, testChanges: documents.plan?.test_changes });
}

/** The phase for one part of the design: has it written and judged, and approved if its gate is due. */
export function designPhase(part: DesignPart) {
  const author = AUTHORS[part] as Author;
  const { role, task, links } = author;
  return async (run: Run, track: Track, asked?: Section[], onlyFollows = false): Promise<Redo | void> => {
    const { input, unapproved } = track;
    const requests = [...(asked ?? []), ...(onlyFollows ? track.wishes : [])];
    const approved = author.lines(track);
    let hasWritten = false;
    let mayDerive = input.lean === true && onlyFollows && track.wishes.length === 0;

    async function callAuthor(problems: Section[]) {
      const unrecorded = {
        title: 'Yellow until it cites its ground',
        text: informalIn(track, part).map(describeSignal).join('\n'),
      };
      const brief = [...author.brief(track), unrecorded, ...requests, ...problems];
      const call = async (answers: Section[]) =>
        (await callAgent(run, { role, task, commit: track.work.head, brief: [...brief, ...answers] })).result;
      return author.texts(track, await withResearch(run, track, call));
    }

    async function write(problems: Section[] = []): Promise<void> {
      const derived = mayDerive ? author.derived?.(track) : undefined;
      mayDerive = false;
      await save(run, track, `Write the ${part} of ${input.id}`, derived ?? (await callAuthor(problems)));
      hasWritten = true;
    }

    const isMissing = author.view(track) === undefined && track.documents.unreadable.length === 0;
    if (asked || isMissing || (track.wishes.length > 0 && unapproved.has(part))) await write();
    for (;;) {
      await fixSignals(run, track, {
        author: role,
        look: () => onLinks(track, ...links),
        repair: write,
        // If this phase was not asked for, a person is asked before its author is called.
        repairs:
          !hasWritten && !(mayDerive && author.derived?.(track)) && input.only !== undefined ? { left: 0 } : undefined,
      });
      const isChanged = hasWritten && (!input.lean || linesChanged(approved, author.lines(track)).length > 0);
      if (!unapproved.has(part) && (isChanged || author.requests?.(track).length)) unapproved.set(part, approved);
      if (!isGateDue(track, part)) return part === 'plan' ? grantPlan(track) : undefined;

      const redo = await approveDesign(run, track, part);
      if (redo && redo.phase !== part) return redo;
      approved.splice(0, Infinity, ...author.lines(track));
      hasWritten = false;
      if (redo) {
        mayDerive = false;
        requests.push(...redo.brief);
        await write();
      } else if (part === 'plan') grantPlan(track);
    }
  };
}
