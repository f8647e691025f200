import type { Section } from '../../contracts/brief.ts';
import { splitFrontmatter } from '../../lib/markdown.ts';
import { adopt, normalized, parseAdr, withBody, wording } from './rules/adr.ts';
import { describeChange } from './rules/change.ts';
import type { Format } from './rules/formats.ts';
import { approvalPath, toJson } from './rules/layout.ts';
import { headline } from './rules/signals.ts';
import type { Run } from '../../engine/flow.ts';
import { callAgent } from '../shared/call.ts';
import { filesBrief, requestBrief } from './briefs.ts';
import { showGate, withResearch } from './research.ts';
import { refresh, save, type Track, textsOf } from './track.ts';

const DRAFT = 'adr.md';
const EDITS_BEFORE_ASKING = 2;

const decisionsIn = (text: string) => parseAdr(text).decisions.map((decision) => headline(decision.text));

/** The diagnoser's opinion of a draft, or on what an edit has changed, as lines for a gate. */
async function advise(
  run: Run,
  track: Track,
  file: string,
  before: string | undefined,
  after: string,
): Promise<string[]> {
  const change = before === undefined ? '' : describeChange(before, after);
  if (before === after) return [];
  const brief = change
    ? [
        { title: `${file} as it was approved`, text: before ?? '' },
        { title: 'The edit', text: change },
      ]
    : [requestBrief(track), { title: `A new draft, ${file}`, text: after }];
  const input = { role: 'adr-diagnoser', task: 'adr-diagnosis', commit: track.work.head, brief } as const;
  const { verdict, reason, alternative } = (await callAgent(run, input)).result;
  const finding = verdict === 'decision-breaking' ? 'breaks a decision' : 'keeps the decisions';
  return [change, `An agent finds that it ${finding}. ${reason}`, alternative && `It suggests: ${alternative}`].filter(
    Boolean,
  );
}

/** The files to commit for an approval: the ADR with its decisions marked as the person's, and the hash of its text. */
async function approved(run: Run, file: string, draft: string, by: string): Promise<Record<string, string>> {
  const text = adopt(draft, file.replace(/^.*\/|\.md$/g, ''), `kairos:${run.id}`);
  const sha256 = await run.step(run.next('hash'), 'track-hash', { text: wording(text) });
  const approval: Format<'approval'> = { schema_version: 2, source: file, sha256, approved_by: by };
  return { [file]: text, [approvalPath(file)]: toJson(approval) };
}

/** Resolves once the text of every ADR that the track cites is the text that a person approved. */
export async function requireAdrs(run: Run, track: Track): Promise<void> {
  for (;;) {
    const unapproved = (await refresh(run, track)).find(({ awaits }) => awaits === 'person');
    if (!unapproved) return;
    const file = unapproved.restsOn[0] ?? unapproved.id;
    const { text = '', approval, problem } = track.documents.adrs[file] ?? {};
    // A shallow clone may lack the approved text.
    const before = approval?.text ?? text;
    const advice = text ? await advise(run, track, file, before, text) : [];
    const { option, by } = await showGate(run, track, {
      id: 'adr-guard',
      title: approval ? 'An approved ADR has changed' : 'The spec cites an ADR that nobody has approved here',
      decided: decisionsIn(text),
      attention: [`${unapproved.id}: ${unapproved.why}`, ...advice],
      options: [
        ...(before !== text ? [{ id: 'restore', label: 'restore the approved text' }] : []),
        ...(problem ? [] : [{ id: 'approve', label: 'approve it as it now stands' }]),
      ],
      choices: { approve: 'go on' },
    });
    // The ADR was edited while the gate waited, so the answer does not apply to it.
    if ((track.documents.adrs[file]?.text ?? '') !== text) continue;
    if (option === 'approve' || before === text)
      await save(run, track, `Approve ${file}`, await approved(run, file, text, by));
    else await save(run, track, `Restore ${file}`, { [file]: before });
  }
}

async function edit(run: Run, track: Track, text: string, requests: Section[]) {
  const brief = [
    requestBrief(track),
    filesBrief(track),
    { title: 'The record to amend', text: splitFrontmatter(text).body },
  ];
  const result = await withResearch(run, track, async (answers) => {
    const input = { role: 'adr-editor', task: 'adr', commit: track.work.head } as const;
    return (await callAgent(run, { ...input, brief: [...brief, ...answers, ...requests] })).result;
  });
  return { ...result, text: withBody(text, result.text) };
}

/** The track's own record: drafted, or given by the person, or amended as `asked`. Only a person approves it. */
export async function writeAdr(run: Run, track: Track, asked?: Section[]): Promise<void> {
  const { opening, base } = track.input;
  await requireAdrs(run, track);
  const { about, adrs } = track.documents;
  const file = about?.adr ?? opening?.adr ?? Object.keys(adrs)[0];
  const isNew = opening && !about;
  if (!file || !(isNew || asked)) return;
  const before = adrs[file]?.approval?.text ?? opening?.approvedText;
  const { title = '', request = '' } = opening ?? {};
  const opened = isNew ? textsOf(track, { about: { schema_version: 1, title, request, adr: file, base } }) : {};

  let text = adrs[file]?.text ?? opening?.adrText ?? '';
  let requests = asked ?? [];
  let isDue = asked !== undefined || !text;
  let assumed: string[] = [];
  if (!isDue && text === before) return save(run, track, 'Open the track', { ...opened, [file]: text });
  for (;;) {
    for (let edits = 0; edits < EDITS_BEFORE_ASKING && (isDue || parseAdr(text).problem); edits++, isDue = false) {
      const problem = text && parseAdr(text).problem;
      const form = { say: problem ? `Put it in the form of your contract, with its meaning kept: ${problem}.` : '' };
      ({ text, assumed } = await edit(run, track, text, [...requests, form]));
    }
    const { problem } = parseAdr(text);
    // The editor has just read the other records, and lists what it assumed.
    const isOwnDraft = track.input.lean && before === undefined && !opening?.adrText;
    const advice = problem
      ? [`It can't be cited, as ${problem}.`]
      : isOwnDraft
        ? []
        : await advise(run, track, file, before, text);
    await run.step(run.next('artifacts'), 'artifacts', { texts: { [DRAFT]: text } });
    const answer = await showGate(run, track, {
      id: 'adr',
      title: `Decisions, for ${file}`,
      decided: decisionsIn(text),
      attention: [...assumed.map((choice) => `Assumed for you: ${choice}`), ...advice],
      artifacts: [DRAFT],
      choices: { approve: 'adopt these as your decisions', changes: 'have the record amended' },
      next: 'spec-designer',
    });
    text = normalized(answer.edits[DRAFT] ?? text);
    isDue = answer.choice === 'changes';
    if (isDue) requests = [...requests, { person: answer.text ?? '' }];
    else if (!parseAdr(text).problem) {
      const texts = { ...opened, ...(await approved(run, file, text, answer.by)) };
      return save(run, track, `Record the decisions in ${file}`, texts);
    }
  }
}
