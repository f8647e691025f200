import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { optionOf, parseDispositions } from '../../app/reply.ts';
import type { Decision } from '../../app/steer.ts';
import { describeGate } from '../../app/text/gate.ts';
import { checkReply, MissingReason } from '../../engine/answer.ts';
import { artifactPath } from '../../engine/artifact-files.ts';
import type { Choice, OpenGate } from '../../engine/gate.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { KairosError } from '../../lib/errors.ts';
import type { Repo } from '../../lib/repo.ts';
import { bold, columns, dim, plain, red } from '../../lib/style.ts';
import { askLine, discardTypeAhead } from './ask.ts';
import { wrapped } from './wrap.ts';

const WORDS: Record<string, Choice | 'stop' | 'open' | 'diff'> = {
  a: 'approve',
  c: 'changes',
  s: 'skip',
  x: 'stop',
  o: 'open',
  d: 'diff',
};

const LABELS = new Map([
  ['skip next', 'skip'],
  ['request changes', 'changes'],
]);

/** Text such as "ok" or "lgtm". It is too vague to approve with, and must not be sent as a change request. */
const MEANT_AS_APPROVAL =
  /^((a|y|yes|ok|okay|approve|lgtm|looks (good|fine)|go (on|ahead)|ship it)\b\W*(\S+(\s\S+)?)?|[a-z]\d+[ =:]+(accept|mitigate|escalate|defer|refute)\b.*)$/i;

const say = (text: string) => void process.stderr.write(`${wrapped(text)}\n`);

function menu({ choices, artifacts, diff, options }: OpenGate): string {
  const entries = [
    ['a', 'Approve', choices.approve && choices.approve + (options ? "; or type an option's number" : '')],
    ['c', 'Request changes', choices.changes],
    ['s', 'Skip next', choices.skip],
    ['x', 'Stop', 'keep all that is done'],
    ['o', 'Open', artifacts?.length ? 'in your editor; your edits are kept' : undefined],
    ['d', 'Diff', diff && 'show the code'],
  ];
  return columns(
    entries.flatMap(([key = '', name = '', effect]) => (effect ? [[`  ${bold(key)}`, name, dim(plain(effect))]] : [])),
  );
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
  const example = asked && dim(`(Enter takes the recommended; or "${asked.id} ${asked.options.join('|')}", …)`);
  const dispositions = example ? await askLine(`Rows ${example}: `, signal) : '';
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
  say(`\u0007\n${describeGate(run, gate)}\n\n${menu(gate)}`);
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
    } else if (word === 'diff' && gate.diff)
      await runInTerminal('git diff "$@"', [gate.diff.from, gate.diff.to], repo.root);
    else {
      try {
        const reply = await readReply(gate, typed, word, signal);
        if (reply) checkReply(gate, reply);
        return reply;
      } catch (error) {
        if (!(error instanceof KairosError)) throw error;
        say(red(error.message) + (error instanceof MissingReason ? '' : ` ${error.hint ?? ''}`));
      }
    }
  }
}
