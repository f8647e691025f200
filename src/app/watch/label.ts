import { UsageError } from '../../lib/errors.ts';
import { readIssue } from '../../trackers/issues.ts';
import { issueOf } from '../../trackers/link.ts';
import { readPullLink } from '../../trackers/pulls/link.ts';
import type { Labelling, Note } from '../../trackers/types.ts';
import { startRun } from '../start.ts';
import { findOurs, post } from './comments.ts';
import { newIssue, type Pass, type WatchedIssue } from './state.ts';
import { statusName } from './status.ts';

/** Whether a run has nothing more to do, so that a new label may start another. */
export async function isOver({ repo, store, openPulls }: Pass, id: string | undefined): Promise<boolean> {
  if (id === undefined || !store.ids().includes(id)) return true;
  const { state, outcome } = await store.summary(id);
  if (state !== 'done') return state === 'stopped';
  const number = readPullLink(repo, id)?.number;
  if (number === undefined) return outcome?.result === 'reported';
  return (await openPulls()).every((pull) => pull.number !== number);
}

/** A run that was created just before a crash. */
async function runFor({ store }: Pass, key: string, labelling: Labelling): Promise<string | undefined> {
  for (const id of store.ids().filter((each) => each.startsWith(`issue-${key}_`)))
    if (issueOf(await store.events(id))?.labelling === labelling.id) return id;
  return undefined;
}

async function start(pass: Pass, key: string, labelling: Labelling): Promise<string> {
  const { repo, settings, forge, home, watching, unattended } = pass;
  const read = await readIssue({ ...home.project, key }, true, settings);
  if (!read) throw new UsageError('This is a pull request, and no issue.');
  // Asked after the text is read, so that an edit in between is noticed.
  const isEdited = await watching.editedSince(key, labelling.at);
  const why = isEdited
    ? 'The issue was changed after the label was put on.'
    : !read.issue.trusted && "The issue was written by someone who can't push to this project.";
  const files =
    read.material.length > 0 ? ` Agents also get: ${read.material.map(({ name }) => name).join(', ')}.` : '';
  const issue = { ...read.issue, labelling: labelling.id, ...(why && { unconfirmed: why + files, trusted: false }) };
  const base = await pass.tipOf(await forge.defaultBranch());
  return startRun(repo, { request: `#${key}`, read: { ...read, issue }, base, unattended });
}

/** Starts a run for a new label by someone who can push. Gives the issue's state, which is new for a new run. */
export async function takeLabel(pass: Pass, known: WatchedIssue, notes: Note[]): Promise<WatchedIssue> {
  const { watching, label } = pass;
  const { key } = known;
  const labelling = await watching.labelling({ key }, label);
  if (!labelling || labelling.id === known.lastLabel?.id) return known;
  const refuse = async (why: string) => {
    pass.say(`#${key}: the label changed nothing. ${why}`);
    await post(pass, { key }, notes, { name: `label ${labelling.id}`, text: `The label changed nothing. ${why}` });
    return { ...known, lastLabel: { id: labelling.id, counts: false } };
  };
  const again = `Someone who can push may take \`${label}\` off, and put it on again.`;
  if (await watching.isBot(labelling.by)) return refuse(`The label was put on by a bot. ${again}`);
  if (!(await watching.canPush(labelling.by)))
    return refuse(`\`${labelling.by.name}\` put the label on, and can't push to this project. ${again}`);

  const lastLabel = { id: labelling.id, counts: true };
  if (!(await isOver(pass, known.run))) return { ...known, lastLabel };
  const issue = { ...newIssue(key), lastLabel, labelling: { id: labelling.id, at: labelling.at } };
  issue.run = await runFor(pass, key, labelling);
  if (!issue.run && (await findOurs(pass, notes, statusName(issue)))) {
    pass.say(`#${key}: its label has had a run that this clone does not have. ${again}`);
    return issue;
  }
  try {
    issue.run ??= await start(pass, key, labelling);
  } catch (error) {
    if (error instanceof UsageError) return refuse(`${error.message} ${again}`);
    throw error;
  }
  await pass.save(issue);
  pass.say(`#${key}: ${labelling.by.name} started ${issue.run}.`);
  return issue;
}
