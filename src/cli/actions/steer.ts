import { asksToExplain, optionOf, pairOf, parseDispositions } from '../../app/reply.ts';
import { type ReviseOptions, reviseRun } from '../../app/revise.ts';
import { answerRun, findRunTo, sendBack, stopRun, tellRun } from '../../app/steer.ts';
import type { Output } from '../../app/text/output.ts';
import { describeRun } from '../../app/text/run.ts';
import { findGate } from '../../engine/answer.ts';
import { readMaterial } from '../../engine/attachments.ts';
import type { Choice } from '../../engine/gate.ts';
import { plain } from '../../lib/style.ts';
import { findRepo } from '../../workspace/repo.ts';
import { showMove, showRun, untilInterrupted } from '../show.ts';

interface SteerOptions {
  run?: string;
  gate?: string;
  unattended?: boolean;
}

interface AnswerOptions extends SteerOptions {
  set?: string[];
  answer?: string[];
  option?: string;
  reason?: string;
  attach?: string[];
}

async function chosenRun(action: Parameters<typeof findRunTo>[0], options: SteerOptions, name = options.run) {
  const repo = await findRepo();
  const run = await findRunTo(action, repo, name);
  if (options.gate) findGate(run, options.gate);
  return { repo, run };
}

async function answer(choice: Choice, text: string | undefined, options: AnswerOptions): Promise<Output> {
  const { repo, run } = await chosenRun('answer', options);
  const gate = findGate(run, options.gate);
  const answers = options.answer
    ?.map((typed) => pairOf(typed, 'Q1=yes'))
    .map(([id, value]) => [id.toUpperCase(), value]);
  const decision = {
    choice,
    text,
    option: options.option && optionOf(gate, options.option),
    dispositions: options.set && parseDispositions(options.set),
    answers: answers && Object.fromEntries(answers),
  };
  const material = options.attach?.map(readMaterial);
  return showMove(options, await answerRun(repo, run.id, gate, decision, { via: 'command', material }));
}

export const approve = (options: AnswerOptions) => answer('approve', options.reason, options);
export const skip = (options: AnswerOptions) => answer('skip', options.reason, options);
export const changes = (options: AnswerOptions, words: string[]) =>
  asksToExplain(words.join(' ')) ? ask(options, words) : answer('changes', words.join(' '), options);

export async function ask(options: SteerOptions, words: string[]): Promise<Output> {
  const repo = await findRepo();
  const { askAbout, findRunToAsk } = await import('../../app/ask.ts');
  const { id } = await findRunToAsk(repo, options.run);
  const reply = await untilInterrupted(({ signal }) => askAbout(repo, id, words.join(' '), { signal }));
  return { json: { run: id, ...reply }, text: plain(reply.answer) };
}

export async function stop(options: SteerOptions, name?: string): Promise<Output> {
  const { repo, run } = await chosenRun('stop', options, name);
  const stopped = await stopRun(repo, run);
  return { json: stopped, text: describeRun(stopped) };
}

export async function resume(options: SteerOptions, name?: string): Promise<Output> {
  const { repo, run } = await chosenRun('resume', options, name);
  return showRun(repo, run.id, options);
}

export async function tell(options: SteerOptions, words: string[]): Promise<Output> {
  const { repo, run } = await chosenRun('tell', options);
  return { json: run, text: await tellRun(repo, run, words.join(' ')) };
}

export async function back(options: SteerOptions, phase: string): Promise<Output> {
  const { repo, run } = await chosenRun('back', options);
  return showMove(options, await sendBack(repo, run.id, phase));
}

export const revise = async (options: ReviseOptions & SteerOptions, words: string[]) =>
  showMove(options, await reviseRun(await findRepo(), words, options));
