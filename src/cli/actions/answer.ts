import { checkReply, findGate, personIn, refuseAgents } from '../../engine/answer.ts';
import { attach, readMaterial } from '../../engine/attachments.ts';
import type { Choice, Reply } from '../../engine/gate.ts';
import { checkRequest } from '../../app/start.ts';
import { answerAndGoOn } from '../../app/steer.ts';
import { openSyncedStore } from '../../app/store.ts';
import { findRepo } from '../../workspace/repo.ts';
import { attend } from '../attend.ts';
import type { Output } from '../../app/text/output.ts';
import { optionOf, pairOf, parseDispositions } from '../../app/reply.ts';

interface AnswerOptions {
  run?: string;
  gate?: string;
  set?: string[];
  answer?: string[];
  option?: string;
  reason?: string;
  attach?: string[];
  unattended?: boolean;
}

async function answer(choice: Choice, text: string | undefined, options: AnswerOptions): Promise<Output> {
  refuseAgents();
  const repo = await findRepo();
  const run = await openSyncedStore(repo).find(options.run, {
    description: 'waits at a gate',
    test: ({ gates }) => gates.length > 0,
  });
  const gate = findGate(run, options.gate);
  const answers = options.answer
    ?.map((typed) => pairOf(typed, 'Q1=yes'))
    .map(([id, value]) => [id.toUpperCase(), value]);
  const reply: Reply = {
    choice,
    text: text?.trim() && checkRequest(text),
    option: options.option && optionOf(gate, options.option),
    dispositions: options.set && parseDispositions(options.set),
    answers: answers && Object.fromEntries(answers),
    by: await personIn(repo),
    via: 'command',
  };
  checkReply(gate, reply);
  attach(repo, run.id, options.attach?.map(readMaterial) ?? []);
  return attend(options, (driving) => answerAndGoOn(repo, run.id, gate, reply, driving));
}

export const approve = (options: AnswerOptions): Promise<Output> => answer('approve', options.reason, options);
export const skip = (options: AnswerOptions): Promise<Output> => answer('skip', options.reason, options);
export const changes = (options: AnswerOptions, words: string[]): Promise<Output> =>
  answer('changes', words.join(' '), options);
