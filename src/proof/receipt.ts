import { KairosError } from '../lib/errors.ts';
import { isAncestor, snapshotOf } from '../workspace/commits.ts';
import { git, resolveCommit, tryGit } from '../workspace/git.ts';
import type { Repo } from '../lib/repo.ts';
import { isAccepted } from './checks/waivers.ts';
import { findingId } from './findings.ts';
import type { Receipt } from './types.ts';

const TRAILER = /^Kairos-Receipt: (.*)\n?/gm;

async function describe(repo: Repo, commit: string, ...fields: string[]): Promise<string[]> {
  const format = `--format=${fields.join('%x00')}`;
  const args = [
    'log',
    '-1',
    '--no-show-signature',
    '--date=raw',
    '--encoding=UTF-8',
    format,
    '--end-of-options',
    commit,
    '--',
  ];
  return (await git(repo.root, args)).split('\0');
}

/** One line of JSON. Hosts act on `#12`, `@name` and `fixes PROJ-9` in a commit message, so none is left in it. */
function trailerOf(receipt: Receipt): string {
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `Kairos-Receipt: ${JSON.stringify(receipt).replace(/[#@\u2028\u2029]|(?<=(?:clos|fix|resolv|implement|reopen)[a-z]{0,4}[*_:]{0,5}) |\[(?=[a-z])(?!true|false|null)/gi, escape)}\n`;
}

/** Amends a branch's last commit to carry the receipt, and gives the new commit. The tree stays as it is. */
export async function sealReceipt(repo: Repo, commit: string, receipt: Receipt): Promise<string> {
  const [id = '', tree = '', parents = '', name = '', email = '', written = '', committed = '', body = ''] =
    await describe(repo, commit, '%H', '%T', '%P', '%an', '%ae', '%ad', '%cd', '%B');
  const trailer = trailerOf(receipt);
  if (`${body}\n`.includes(`\n${trailer}`)) return id;

  // The base is the user's own commit, and is never rewritten.
  const amend = id !== receipt.base;
  const text = amend ? body.replace(TRAILER, '').trimEnd() : 'Add the receipt';
  const endsInTrailers = /\n\n([\w-]+: .*\n?)+$/.test(text);
  const signed = (await tryGit(repo.root, ['config', '--bool', 'commit.gpgsign'])).stdout.includes('true');
  const parentArgs = (amend ? parents.split(' ').filter(Boolean) : [id]).flatMap((parent) => ['-p', parent]);
  const author = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email };
  return git(repo.root, ['commit-tree', tree, ...parentArgs, ...(signed ? ['-S'] : [])], {
    input: `${text}\n${endsInTrailers ? '' : '\n'}${trailer}`,
    env: { ...(amend && author), GIT_AUTHOR_DATE: written, GIT_COMMITTER_DATE: committed },
  });
}

async function findReceipt(repo: Repo, revision: string): Promise<Receipt | string | undefined> {
  const [body = ''] = await describe(repo, revision, '%B');
  const json = [...body.matchAll(TRAILER)].at(-1)?.[1];
  return json === undefined ? undefined : (await import('./receipt-schema.ts')).parseReceipt(json);
}

/** The receipt that this very commit carries. A damaged one throws. */
export async function readReceipt(repo: Repo, revision: string): Promise<Receipt | undefined> {
  const receipt = await findReceipt(repo, revision);
  if (typeof receipt === 'string') throw new KairosError(`The receipt of ${revision} is damaged: ${receipt}.`);
  return receipt;
}

function* gapsIn({ result, checks, criteria, terms, waivers, gates }: Receipt): Generator<string> {
  if (result === 'verified' && !checks.some(({ name }) => name === 'test'))
    yield 'It says verified, and lists no test run.';
  for (const check of checks) {
    if (check.partial) yield `Only part of "${check.command}" ran.`;
    if (!isAccepted(check, terms.waivedFailures)) yield `"${check.command}" failed, and nobody waived that.`;
  }
  const waived = new Set(waivers.map(({ finding }) => finding.id));
  for (const { id, kind, state, results } of criteria) {
    const unmet = findingId({ kind: 'criterion-unmet', file: '', subject: id });
    if (state === 'unmet' && !waived.has(unmet)) yield `Criterion ${id} is unmet, and nobody waived that.`;
    const shown =
      results.length > 0 &&
      results.every((test) => test.with === 'passed' && (kind !== 'new' || test.without === 'failed'));
    if (state === 'proven' && !shown) yield `Criterion ${id} is called proven, and its results don't show that.`;
  }
  for (const { finding, reason, by } of waivers) {
    if (!reason.trim() || !by.trim()) yield `The waiver of ${finding.id} lacks its reason or who gave it.`;
  }
  for (const { gate, by } of gates) if (!by.trim()) yield `It does not say who opened the gate ${gate}.`;
}

/** Why a commit's receipt is missing, incomplete or not about this commit. Needs no network and runs nothing. */
export async function receiptProblems(repo: Repo, revision: string): Promise<string[]> {
  const receipt = await findReceipt(repo, revision);
  if (receipt === undefined) {
    return [`The last commit of ${revision} carries no receipt: no run finished here, or a commit was added after it.`];
  }
  if (typeof receipt === 'string') return [`The receipt is damaged: ${receipt}.`];
  const { commit, tree } = await snapshotOf(repo, revision);
  const problems = [...gapsIn(receipt)];
  if (tree !== receipt.tree) {
    problems.unshift(
      `The files changed after the proof: it saw tree ${receipt.tree.slice(0, 12)}, and this is ${tree.slice(0, 12)}.`,
    );
  }
  if (!(await resolveCommit(repo.root, receipt.base))) {
    problems.push(
      `The base ${receipt.base.slice(0, 12)} is not in this clone. In a shallow one, run: git fetch --unshallow`,
    );
  } else if (!(await isAncestor(repo, receipt.base, commit))) {
    problems.push(`The branch does not descend from the base ${receipt.base.slice(0, 12)}.`);
  }
  return problems;
}
