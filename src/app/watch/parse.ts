import type { Gate } from '../../engine/gate.ts';
import { optionOf, parseDispositions } from '../reply.ts';
import { checkText } from '../start.ts';
import type { Decision } from '../steer.ts';

export interface Command {
  word: string;
  /** The code of the gate that it answers, if the author gave one. */
  code?: string;
  text: string;
}

/** Only a comment that starts with `/kairos` is a command, so a quoted one is not. */
export function parseCommand(body: string): Command | undefined {
  const [found, word = '', rest = ''] = /^\s*`?\/kairos(?![\w-])[ \t]*([a-z]*)[:,.!]?([^]*)/i.exec(body) ?? [];
  if (!found) return undefined;
  // A command that was copied from the status comment may still be in backticks.
  const typed = (/^\s*`/.test(body) ? rest.replace(/`(?=[ \t]*$)/m, '') : rest).replace(/\r\n?/g, '\n').trim();
  const isAnswer = /^(approve|changes|skip)$/i.test(word);
  const code = isAnswer ? /^1[0-9a-f]{5}(?!\S)/.exec(typed)?.[0] : undefined;
  return { word: word.toLowerCase(), code, text: typed.slice(code?.length).trim() };
}

/** Takes `R1=defer`, `option=2` and lines such as `Q1: yes` out of an answer's text. */
export function decisionOf(choice: Decision['choice'], typed: string, gate: Gate): Decision {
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
