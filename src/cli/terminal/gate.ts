import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { asksToExplain, optionOf, parseDispositions } from '../../app/reply.ts';
import type { Decision } from '../../app/steer.ts';
import { describeGate } from '../../app/text/gate.ts';
import { checkReply } from '../../engine/answer.ts';
import { artifactPath } from '../../engine/artifact-files.ts';
import type { Choice, OpenGate } from '../../engine/gate.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { KairosError, MissingText } from '../../lib/errors.ts';
import type { Repo } from '../../lib/repo.ts';
import { bold, dim, plain, red } from '../../lib/style.ts';
import { askLine, discardTypeAhead } from './ask.ts';
import { wrapped } from './wrap.ts';

const WORDS: Record<string, Choice | 'stop' | 'open' | 'diff' | 'more'> = {
  a: 'approve',
  c: 'changes',
  s: 'skip',
  x: 'stop',
  o: 'open',
  d: 'diff',
  m: 'more',
};

const LABELS = new Map([
  ['skip next', 'skip'],
  ['request changes', 'changes'],
]);

/** Text such as "ok" or "lgtm". It is too vague to approve with, and must not be sent as a change request. */
const MEANT_AS_APPROVAL =
  /^((a|y|yes|ok|okay|approve|lgtm|looks (good|fine)|go (on|ahead)|ship it)\b\W*(\S+(\s\S+)?)?|[a-z]\d+[ =:]+(accept|mitigate|escalate|defer|refute)\b.*)$/i;

const say = (text: string) => void process.stderr.write(`${wrapped(text)}\n`);

function menu({ choices, artifacts, diff, since, options }: OpenGate): string {
  const key = (letter: string, name: string | false | undefined) => (name ? `${bold(letter)} ${plain(name)}` : []);
  const answers = [
    key(options ? `a or 1-${options.length}` : 'a', choices.approve && `Approve: ${choices.approve}`),
    key('s', choices.skip && choices.skip.replace(/^./, (first) => first.toUpperCase())),
  ];
  const others = [
    key('c', choices.changes && 'Request changes'),
    key('?', 'Ask'),
    key('m', 'More'),
    key('d', diff && (since ? 'New diff' : 'Diff')),
    key('o', Boolean(artifacts?.length) && 'Open documents'),
    key('x', 'Stop'),
  ];
  return [answers.flat().join('   '), others.flat().join('   ')].filter(Boolean).join('\n');
}

/** `?` and a question, a sentence that ends in a question mark, or `explain I1`. */
async function answerQuestion(repo: Repo, run: RunSummary, typed: string, signal: AbortSignal): Promise<void> {
  const question = typed.replace(/^\?\s*/, '') || (await askLine('Your question: ', signal));
  if (!question) return;
  say(dim('Asking a read-only agent…'));
  const { answer } = await (await import('../../app/ask.ts')).askAbout(repo, run.id, question, { signal });
  say(`${plain(answer)}\n${dim('Nothing has changed. To ask for a change, type c.')}`);
}

async function runInTerminal(script: string, args: string[], cwd: string): Promise<void> {
  await once(spawn('sh', ['-c', script, 'sh', ...args], { cwd, stdio: ['inherit', 2, 2] }), 'close');
}

/** Asks for the answers, dispositions and reason of an approval. Enter keeps the recommended dispositions. */
async function completeApproval(gate: OpenGate, reply: Decision, signal: AbortSignal): Promise<Decision | undefined> {
  const answers: Record<string, string> = {};
  for (const { id } of gate.questions ?? []) {
    const answer = await askLine(`Your answer to ${id} ${dim('(Enter leaves it open)')}: `, signal);
    if (answer === undefined) return undefined;
    if (answer) answers[id] = answer;
  }
  const [asked] = (gate.rows ?? []).filter(({ impact }) => impact !== 'low');
  const example = asked && dim(`(Enter: as shown; or "${asked.id} ${asked.options.join('|')}")`);
  const dispositions = example ? await askLine(`Findings and risks ${example}: `, signal) : '';
  const text = gate.needsReason && reply.choice === 'approve' ? await askLine('Why is this acceptable? ', signal) : '';
  if (dispositions === undefined || text === undefined) return undefined;
  return { ...reply, answers, dispositions: parseDispositions([dispositions]), text: text || undefined };
}

async function readReply(
  gate: OpenGate,
  typed: string,
  word: string | undefined,
  signal: AbortSignal,
): Promise<Decision | undefined> {
  if (word === 'approve' || word === 'skip') return completeApproval(gate, { choice: word }, signal);
  if (gate.options && /^\d+$/.test(typed))
    return completeApproval(gate, { choice: 'approve', option: optionOf(gate, typed) }, signal);
  if (word === 'changes' && gate.choices.changes) say(dim(`You can ${gate.choices.changes}.`));
  if (word === 'changes') return { choice: 'changes', text: await askLine('What should change? ', signal) };
  // A stray key must not send an agent back to work.
  if (/\s/.test(typed) && !MEANT_AS_APPROVAL.test(typed)) return { choice: 'changes', text: typed };
  throw new KairosError('Type one of the letters above, or a sentence that says what should change.');
}

/** Asks the person to decide a gate. Returns undefined if they don't answer, and the gate then stays shut. */
export async function promptGate(
  repo: Repo,
  run: RunSummary,
  gate: OpenGate,
  signal: AbortSignal,
): Promise<Decision | 'stop' | undefined> {
  await discardTypeAhead();
  if (signal.aborted) return undefined;
  const { columns: width, rows } = process.stderr;
  const keys = wrapped(menu(gate));
  const screen = {
    width: width || 80,
    height: (rows || 30) - keys.split('\n').length - 2,
    forTheRest: 'm shows all.',
    isPrompt: true,
  };
  say(`\u0007\n${describeGate(run, gate, screen)}\n\n${keys}`);
  let hasSeenNew = false;
  for (;;) {
    const typed = await askLine('> ', signal);
    if (typed === undefined) return undefined;
    if (!typed) continue;
    const lower = typed.toLowerCase();
    const word = LABELS.get(lower) ?? Object.entries(WORDS).find((entry) => entry.includes(lower))?.[1];
    if (word === 'stop') return word;
    if (word === 'open' && gate.artifacts?.length) {
      const editor = process.env.KAIROS_EDITOR || process.env.VISUAL || process.env.EDITOR || 'vi';
      await runInTerminal(
        `${editor} "$@"`,
        gate.artifacts.map((name) => artifactPath(repo, run.id, name)),
        repo.root,
      );
    } else if (word === 'diff' && gate.diff) {
      // The first `d` after a redo shows what is new, and the next the whole change.
      const { from, to } = (hasSeenNew ? undefined : gate.since) ?? gate.diff;
      await runInTerminal('git diff "$@"', [from, to], repo.root);
      if (gate.since && !hasSeenNew) say(dim('That is the change since you last looked. d again shows all of it.'));
      hasSeenNew = !hasSeenNew;
    } else if (word === 'more') say(`${describeGate(run, gate)}\n\n${keys}`);
    else {
      try {
        if (/^\?|\s.*\?$/.test(typed) || asksToExplain(typed)) {
          await answerQuestion(repo, run, typed, signal);
          continue;
        }
        const reply = await readReply(gate, typed, word, signal);
        if (reply) checkReply(gate, reply);
        return reply;
      } catch (error) {
        if (signal.aborted) return undefined;
        if (!(error instanceof KairosError)) throw error;
        say(red(error.message) + (error instanceof MissingText ? '' : ` ${error.hint ?? ''}`));
      }
    }
  }
}
