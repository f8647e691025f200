import { answerGate } from '../../engine/answer.ts';
import type { Gate } from '../../engine/gate.ts';
import { openInbox } from '../../engine/inbox.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { KairosError, UsageError } from '../../lib/errors.ts';
import { TrackerError } from '../../trackers/http.ts';
import type { Note } from '../../trackers/types.ts';
import { askAbout } from '../ask.ts';
import { optionOf, parseDispositions } from '../reply.ts';
import { checkText } from '../start.ts';
import { type Decision, stopRun } from '../steer.ts';
import { post } from './comments.ts';
import type { Pass, WatchedIssue } from './state.ts';
import { dateShowing, MACHINE_GATES, mayQuoteAgents, openQuestion, PUSH_GATE } from './status.ts';

export interface Command {
  word: string;
  /** The code of the gate that it answers, if the author gave one. */
  code?: string;
  text: string;
}

/** Only a comment that starts with `/kairos` is a command, so a quoted one is not. */
function parseCommand(body: string): Command | undefined {
  const [found, word = '', rest = ''] = /^\s*`?\/kairos(?![\w-])[ \t]*([a-z]*)[:,.!]?([^]*)/i.exec(body) ?? [];
  if (!found) return undefined;
  // A command that was copied from the status comment may still be in backticks.
  const typed = (/^\s*`/.test(body) ? rest.replace(/`(?=[ \t]*$)/m, '') : rest).replace(/\r\n?/g, '\n').trim();
  const isAnswer = /^(approve|changes|skip)$/i.test(word);
  const code = isAnswer ? /^1[0-9a-f]{5}(?!\S)/.exec(typed)?.[0] : undefined;
  return { word: word.toLowerCase(), code, text: typed.slice(code?.length).trim() };
}

/** Takes `R1=defer`, `option=2` and lines such as `Q1: yes` out of an answer's text. */
function decisionOf(choice: Decision['choice'], typed: string, gate: Gate): Decision {
  const answers: Record<string, string> = {};
  const picks: string[] = [];
  let option: string | undefined;
  const named = (list: { id: string }[] = [], id: string) =>
    list.find((each) => each.id.toLowerCase() === id.toLowerCase());
  const text = typed
    .replace(/^([\w-]+):[ \t]*(\S.*)$/gm, (line, id: string, answer: string) => {
      const question = named(gate.questions, id);
      if (question) answers[question.id] = answer;
      return question ? '' : line;
    })
    .replace(/(?<![^\s,])(option|[a-z]{1,2}\d+)=([\w-]+),?/gi, (pair, id: string, value: string) => {
      if (id.toLowerCase() === 'option') option = optionOf(gate, value);
      // In the words of a change request, `x1=2` is more likely code than a mistyped finding.
      else if (choice !== 'changes' || named(gate.rows, id)) picks.push(pair);
      else return pair;
      return '';
    });
  return { choice, text: checkText(text), option, answers, dispositions: parseDispositions(picks) };
}

const WORDS = '`approve`, `changes`, `skip`, `ask`, `stop` and `resume`';

/** A command with all that it needs. Each handler throws a `UsageError` whose message tells the author why not. */
interface Order extends Command {
  pass: Pass;
  issue: WatchedIssue;
  run: RunSummary;
  note: Note;
}

function answer({ pass, issue, run, note, code, text }: Order, choice: 'approve' | 'changes' | 'skip'): void {
  const { showing, held } = issue;
  // Recorded just before a crash.
  if (showing && openInbox(pass.repo, run.id).replyTo(showing.gate)?.via === note.url) return;
  const question = openQuestion(pass, issue, run);
  if (!question) throw new UsageError('No gate is open: it was answered already, or the run has moved on.');
  const { gate } = question;
  const wasShown = showing?.code === question.code && note.id > (showing.after ?? Infinity);
  if (!wasShown || (code ?? question.code) !== question.code)
    throw new UsageError(
      'It was written for an earlier gate or an older tree, or for one that is not shown here. Read the status comment again.',
    );
  if (choice === 'approve' && MACHINE_GATES.includes(gate.id))
    throw new UsageError('Only the person who runs Kairos can approve this gate.');
  if (held && gate.id === PUSH_GATE) {
    if (choice !== 'approve') throw new UsageError('This gate takes only `/kairos approve`.');
    held.isAllowed = true;
  } else answerGate(pass.repo, run.id, gate, { ...decisionOf(choice, text, gate), by: note.by.name, via: note.url });
}

/** The answer is saved before it is posted, so that a crash does not pay for it twice. */
async function ask({ pass, issue, run, note, text }: Order): Promise<string> {
  if (issue.asking?.note === note.id) return issue.asking.answer ?? 'Kairos was interrupted. Please ask again.';
  if (!text) throw new UsageError('Put the question after `/kairos ask`.');
  if (!(await mayQuoteAgents(pass, issue.key, run.id)))
    throw new UsageError("Answers about this run can't be shown in public.");
  if (pass.isAtCap()) throw new UsageError("Today's spending cap is reached.");
  issue.asking = { note: note.id };
  await pass.save(issue);
  const { answer: reply } = await askAbout(pass.repo, run.id, text, { signal: pass.signal });
  issue.asking.answer = reply;
  await pass.save(issue);
  return reply;
}

/** Gives the text of a reply, if the command has one. */
async function carryOut(order: Order): Promise<string | void> {
  const { pass, issue, run, note, word } = order;
  const { watching } = pass;
  if (note.by.name === (await watching.myself()))
    throw new UsageError(
      "It comes from Kairos's own account. Give Kairos an account of its own, or answer in the terminal.",
    );
  if (!(await watching.canPush(note.by))) throw new UsageError("Its author can't push to this project.");
  if (note.isEdited) throw new UsageError('It was edited, and others can edit a comment too. Write a new one.');
  if (word === 'approve' || word === 'changes' || word === 'skip') return answer(order, word);
  if (word === 'ask') return ask(order);
  if (word === 'stop') await stopRun(pass.repo, run);
  else if (word === 'resume')
    Object.assign(issue, { resume: run.state === 'failed' || run.state === 'stopped', sendFailure: undefined });
  else throw new UsageError(`The commands are ${WORDS}.`);
}

/** Deals with each new command among an issue's comments, once. */
export async function obeyCommands(pass: Pass, issue: WatchedIssue, id: string, notes: Note[]): Promise<void> {
  const { key, labelling } = issue;
  await dateShowing(pass, issue, notes);
  const told = new Set<string>();
  for (const note of notes) {
    const command = parseCommand(note.body);
    if (!command || issue.handled.includes(note.id) || note.createdAt < (labelling?.at ?? 0)) continue;
    const lead = `[This comment](${note.url}) by \`${note.by.name}\``;
    let said: { name: string; text: string } | undefined;
    try {
      // A bot gets no reply, since two bots could answer each other without end.
      const text = (await pass.watching.isBot(note.by))
        ? undefined
        : await carryOut({ ...command, pass, issue, note, run: await pass.store.summary(id) });
      if (text) said = { name: `answer ${note.id}`, text: `${lead} asks a question. The answer:\n\n${text}` };
      pass.say(`#${key}: read ${note.by.name}'s "${command.word}".`);
    } catch (error) {
      if (!(error instanceof KairosError) || error instanceof TrackerError) throw error;
      // Someone who can't push is told once, however often they try.
      const isOutsider = !(await pass.watching.canPush(note.by));
      const why = error instanceof UsageError ? error.message : 'Kairos could not carry it out.';
      said = { name: `refusal ${isOutsider ? note.by.name : note.id}`, text: `${lead} changed nothing. ${why}` };
      pass.say(`#${key}: ${note.by.name}'s "${command.word}" changed nothing. ${error.message}`);
    }
    if (said && !told.has(said.name)) await post(pass, { key }, notes, { ...said, run: id });
    if (said) told.add(said.name);
    issue.handled.push(note.id);
    issue.asking = undefined;
    await pass.save(issue);
  }
}
