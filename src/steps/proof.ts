import { join } from 'node:path';
import { callsIn, sumUsage } from '../artifacts/usage.ts';
import { writeArtifact } from '../engine/artifact-files.ts';
import type { StepContext } from '../engine/context.ts';
import type { Session } from '../engine/session.ts';
import { readText } from '../lib/files.ts';
import { once } from '../lib/once.ts';
import { recordDirectory } from '../lib/paths.ts';
import { writeFile } from '../lib/write-file.ts';
import { runBaseline } from '../proof/baseline.ts';
import { readTree } from '../proof/change/trees.ts';
import { complaintIds } from '../proof/checks/waivers.ts';
import { failuresIn } from '../proof/describe.ts';
import { prove } from '../proof/prove.ts';
import { sealReceipt } from '../proof/receipt.ts';
import { checkRed } from '../proof/red.ts';
import type { Proof, ProofRequest, Receipt } from '../proof/types.ts';
import { credentialMask } from '../trackers/text/secrets.ts';
import { snapshotOf } from '../workspace/commits.ts';
import { git } from '../workspace/git.ts';
import type { Snapshot, Workspace, Worktree } from '../workspace/types.ts';
import { keptParents, parentsOfMerge } from './hand-over/history.ts';
import { type ChangeMessage, describeRevision, finalMessage } from './hand-over/message.ts';

export function proofContext({ session, step, signal }: StepContext) {
  const { repo, workspace, settings } = session;
  return {
    repo,
    // Computed once, since every cache key includes it and it lists the user's whole checkout.
    workspace: { ...workspace, fingerprint: once(() => workspace.fingerprint()) },
    settings,
    signal,
    onProgress: (text: string) => session.note({ step, role: 'engine', kind: 'runs', text }),
  };
}

const BASELINE_LOG = 'baseline.log';
const MOST_LOGGED_LINES = 100_000;

/** A workspace that also collects all that its checks print, of which their results keep only the start and the end. */
function logging<W extends Workspace>(workspace: W, lines: string[]): W {
  const teed = (worktree: Worktree): Worktree => ({
    ...worktree,
    run: (command, options) =>
      worktree.run(command, {
        ...options,
        onLine(line) {
          options?.onLine?.(line);
          if (lines.length < MOST_LOGGED_LINES) lines.push(worktree.mask(line.slice(0, 2000)));
        },
      }),
  });
  const withClean: Workspace['withClean'] = (commit, use) =>
    workspace.withClean(commit, (worktree) => use(teed(worktree)));
  return { ...workspace, withClean };
}

const waiversPath = ({ repo }: Session) => join(recordDirectory(repo), 'waived-failures.json');
const waivedFailures = (session: Session): string[] => JSON.parse(readText(waiversPath(session)) ?? '[]');

function modelsUsed({ events }: Session): Receipt['models'] {
  const calls = callsIn(events);
  return [...new Map(calls.map(({ role, model }) => [`${role} ${model}`, { role, model }])).values()].map(
    ({ role, model }) => {
      const { costUsd, unpricedTokens, unreportedCalls } = sumUsage(
        calls.filter((call) => call.role === role && call.model === model),
      );
      return { role, model, costUsd: unpricedTokens + unreportedCalls > 0 ? undefined : Number(costUsd.toFixed(6)) };
    },
  );
}

/** Masks credentials in a receipt, which gets pushed. Paths and test names are left alone, since the code shows them too. */
async function withoutCredentials({ repo, settings }: Session, receipt: Receipt): Promise<Receipt> {
  const mask = await credentialMask(repo, settings);
  const copy = structuredClone(receipt);
  for (const check of copy.checks) check.command = await mask(check.command);
  for (const criterion of copy.criteria) criterion.text = await mask(criterion.text);
  for (const gap of copy.gaps ?? []) {
    gap.evidence = await mask(gap.evidence);
    gap.reason &&= await mask(gap.reason);
  }
  for (const waiver of copy.waivers) {
    waiver.reason = await mask(waiver.reason);
    waiver.finding.evidence = await mask(waiver.finding.evidence);
  }
  return copy;
}

export interface SealInput extends Pick<Receipt, 'base' | 'terms' | 'waivers'> {
  commit: string;
  proof: Proof;
  /** Whether the last commit is somebody else's, or an earlier result. */
  append: boolean;
  message?: ChangeMessage;
  /** Set once a person has chosen to commit though their `commit-msg` hook refuses. */
  skipsHook?: boolean;
}

export const proofSteps = {
  /** For checks that name no tests, `complaints` identify the lines of output. A waiver of such a check stores these. */
  async baseline({ commit }: { commit: string }, step: StepContext) {
    const context = proofContext(step);
    const lines: string[] = [];
    const baseline = await runBaseline({ ...context, workspace: logging(context.workspace, lines) }, commit);
    const log = baseline.state === 'broken' ? BASELINE_LOG : undefined;
    const whole = lines.join('\n') || baseline.checks.map(({ output }) => output ?? '').join('\n');
    if (log) writeArtifact(context.repo, step.session.record.id, log, `${whole}\n`);
    const stored = new Set(waivedFailures(step.session));
    const complaints: string[] = [];
    for (const check of baseline.checks.filter(({ passed, failing }) => !passed && failing.length === 0)) {
      const ids = await complaintIds(context, await readTree(context.repo, commit), check);
      if (!ids.every((id) => stored.has(id))) stored.delete(check.name);
      complaints.push(...ids);
    }
    const waived = failuresIn(baseline).filter((failure) => stored.has(failure));
    return { ...baseline, log, waived, complaints: complaints.length > 0 ? complaints : undefined };
  },

  async 'waive-failures'(
    { failures, complaints = [] }: { failures: string[]; complaints?: string[] },
    { session }: StepContext,
  ) {
    const kept = new Set([...waivedFailures(session), ...failures, ...complaints]);
    writeFile(waiversPath(session), JSON.stringify([...kept], null, 2));
  },

  prove: (request: ProofRequest, context: StepContext) => prove(proofContext(context), request),

  red: (input: { base: string; commit: string }, context: StepContext) => checkRed(proofContext(context), input),

  /**
   * Replaces the commits of the run's steps with one that carries the receipt. They stay under `refs/kairos/`. Nothing
   * changes if the `commit-msg` hook refuses.
   */
  async seal(
    { base, commit, proof, terms, waivers, append, message: about = {}, skipsHook }: SealInput,
    { session }: StepContext,
  ): Promise<Snapshot & { refused?: { subject: string; why: string } }> {
    const { repo, record } = session;
    const kept = await keptParents(session, base, commit);
    // A merge that the flow has just made takes the receipt itself, and so needs no empty commit after it.
    const ownMerge = !append && kept[0] === commit ? await parentsOfMerge(repo, commit) : undefined;
    const parents = ownMerge ?? kept;
    const isEmpty = parents.length === 1 && (await snapshotOf(repo, parents[0] ?? base)).tree === proof.tree;
    const { typed } = about;
    const own = isEmpty
      ? { subject: 'Record the proof', kind: 'chore', typed }
      : await describeRevision(session, parents, commit, typed);
    const { message, refusal } = ownMerge
      ? { message: await git(repo.root, ['log', '-1', '--no-show-signature', '--format=%B', commit]) }
      : await finalMessage(session, base, own ?? about);
    if (refusal && !skipsHook)
      return { commit, tree: proof.tree, refused: { subject: message.split('\n')[0] ?? '', why: refusal } };
    const receipt = await withoutCredentials(session, {
      version: 1,
      run: record.id,
      base,
      tree: proof.tree,
      result: proof.state === 'passed' ? 'verified' : 'unverified',
      checks: proof.checks.map(({ output: _output, need: _need, ...check }) => check),
      criteria: proof.criteria,
      gaps: proof.gaps,
      terms,
      waivers,
      gates: record.answers.map(({ gate, answer: { choice, by, via, subject } }) => ({
        gate,
        choice,
        by,
        via,
        subject,
      })),
      models: modelsUsed(session),
      costUsd: session.summary().costUsd,
    });
    // With the last step's date, a second run of this step gives the same commit.
    const date = await git(repo.root, ['log', '-1', '--no-show-signature', '--format=%cI', commit]);
    const last = await git(repo.root, ['commit-tree', proof.tree, ...parents.flatMap((parent) => ['-p', parent])], {
      input: message,
      env: { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date },
    });
    const sealed = await session.workspace.publish(await sealReceipt(repo, last, receipt));
    writeArtifact(repo, record.id, 'receipt.json', `${JSON.stringify(receipt, null, 2)}\n`);
    return sealed;
  },
};
