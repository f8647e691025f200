import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { KairosError } from '../lib/errors.ts';
import { isAncestor, snapshotOf } from '../workspace/commits.ts';
import { git, resolveCommit, tryGit } from '../workspace/git.ts';
import type { Repo } from '../lib/repo.ts';
import { isAccepted } from './checks/waivers.ts';
import { findingId } from './findings.ts';
import type { Receipt } from './types.ts';

// A commit header travels with a push and survives signing, and `git log` does not show it. 0.1.0 used a trailer.
const HEADER = /^kairos-receipt (.*)$/m;
const TRAILER = /^Kairos-Receipt: (.*)$/gm;

async function readCommit(repo: Repo, revision: string): Promise<{ headers: string; message: string }> {
  const text = await git(repo.root, ['cat-file', 'commit', '--end-of-options', revision]);
  const end = text.includes('\n\n') ? text.indexOf('\n\n') : text.length;
  return { headers: text.slice(0, end), message: text.slice(end + 2) };
}

/** Only `git commit --amend` both signs and keeps a header, so it runs here with a HEAD and an index of its own. */
async function sign(repo: Repo, commit: string): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), 'kairos-sign-'));
  try {
    writeFileSync(join(folder, 'HEAD'), `${commit}\n`);
    writeFileSync(join(folder, 'commondir'), `${repo.gitDirectory}\n`);
    const options = { env: { GIT_DIR: folder, GIT_WORK_TREE: repo.root } };
    await git(repo.root, ['read-tree', commit], options);
    const amend = ['commit', '--amend', '-S', '--quiet', '--no-edit', '--allow-empty', '--cleanup=verbatim'];
    const { exitCode, stderr } = await tryGit(repo.root, amend, options);
    if (exitCode === 0) return await git(repo.root, ['rev-parse', 'HEAD'], options);
    throw new KairosError(`Could not sign the commit: ${stderr.trim()}`, 'Unlock the key, then run: kairos resume');
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Gives a copy of a commit that carries the receipt, signed if the person's commits are. */
export async function sealReceipt(repo: Repo, commit: string, receipt: Receipt): Promise<string> {
  const { headers, message } = await readCommit(repo, commit);
  const kept = headers.split('\n').filter((line) => /^(tree|parent|author|committer|encoding) /.test(line));
  const json = JSON.stringify(receipt).replace(/[\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
  const input = `${[...kept, `kairos-receipt ${json}`].join('\n')}\n\n${message}\n`;
  const sealed = await git(repo.root, ['hash-object', '-t', 'commit', '-w', '--stdin'], { input });
  const isSigned = (await tryGit(repo.root, ['config', '--bool', 'commit.gpgsign'])).stdout.includes('true');
  return isSigned ? sign(repo, sealed) : sealed;
}

async function findReceipt(repo: Repo, revision: string): Promise<Receipt | string | undefined> {
  const { headers, message } = await readCommit(repo, revision);
  const json = HEADER.exec(headers)?.[1] ?? [...message.matchAll(TRAILER)].at(-1)?.[1];
  return json === undefined ? undefined : (await import('./receipt-schema.ts')).parseReceipt(json);
}

/** The receipt that this very commit carries. A damaged one throws. */
export async function readReceipt(repo: Repo, revision: string): Promise<Receipt | undefined> {
  const receipt = await findReceipt(repo, revision);
  if (typeof receipt === 'string') throw new KairosError(`The receipt of ${revision} is damaged: ${receipt}.`);
  return receipt;
}

function* omissionsIn({ result, checks, criteria, terms, waivers, gates }: Receipt): Generator<string> {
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
  const problems = [...omissionsIn(receipt)];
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
