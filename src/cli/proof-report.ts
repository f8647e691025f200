import { hostname } from 'node:os';
import { recall, remember } from '../proof/checks/cache.ts';
import type { CheckResult } from '../engine/evidence.ts';
import type { Finding, Proof, ProofContext } from '../proof/types.ts';
import { describeCheck as describeOutcome } from '../proof/describe.ts';
import { loadSettings } from '../settings/settings.ts';
import { findProgram } from '../workspace/commands/environment.ts';
import type { Repo } from '../lib/repo.ts';
import { sandboxProblem } from '../workspace/sandbox.ts';
import { openWorkspace } from '../workspace/workspace.ts';
import { bold, dim, green, plain, red, yellow } from '../lib/style.ts';

const say = (text: string) => void process.stderr.write(`${plain(text)}\n`);

/** Trying the sandbox takes a third of a quick check, so a success counts for the rest of the day. */
async function knownSandboxProblem(repo: Repo): Promise<string | undefined> {
  const key = ['sandbox works', hostname(), findProgram('bwrap'), findProgram('socat'), new Date().toDateString()];
  if (recall(repo, key)) return undefined;
  const [problem] = await Promise.all([sandboxProblem(), import('../proof/audits/index.ts')]);
  if (!problem) remember(repo, key, true);
  return problem;
}

/** A proof outside any run. The tests are the person's own, so a machine without a sandbox still runs them. */
export async function withProofContext<T>(repo: Repo, use: (context: ProofContext) => Promise<T>): Promise<T> {
  const settings = loadSettings(repo);
  for (const warning of settings.warnings) say(`warning: ${warning}`);
  const wanted = settings.get('sandbox') === 'on';
  const problem = wanted ? await knownSandboxProblem(repo) : undefined;
  if (problem) say(`The tests run without a sandbox. ${problem}`);
  const workspace = openWorkspace({ repo, settings, id: 'check', sandbox: wanted && !problem });
  try {
    return await use({ repo, workspace, settings, onProgress: say });
  } finally {
    await workspace.close();
  }
}

export function describeCheck(check: CheckResult): string {
  const { need } = check;
  const advice = need ? `\n${need.why} To allow it, add to your settings: ${need.setting}: ${need.value}` : '';
  return describeOutcome(check) + advice;
}

export function describeFinding({ kind, file, line, evidence }: Finding): string {
  const place = file ? `${plain(file)}:${line}  ` : '';
  return `${bold(place)}${red(kind)}\n${plain(evidence).replace(/^/gm, '  ')}`;
}

export function describeProof(
  { findings, checks, flaky, notes, state }: Proof,
  base: string,
  isUntested = false,
): string {
  const count = `${findings.length || 'No'} finding${findings.length === 1 ? '' : 's'} against ${base.slice(0, 12)}${isUntested ? ', but no test ran' : ''}.`;
  const expectationsChanged = findings.some(({ kind }) => kind === 'base-test-fails' || kind === 'test-deleted');
  return [
    ...findings.map((finding) => `${describeFinding(finding)}\n`),
    ...checks.map((check) => plain(describeCheck(check))),
    ...flaky.map((id) => yellow(`Flaky: ${plain(id)} failed, then passed on the same files.`)),
    ...notes.map((note) => dim(plain(note))),
    (findings.length > 0 || isUntested ? red : state === 'unverified' ? yellow : green)(count),
    ...(expectationsChanged
      ? [dim('Where the task changes what a test expects, say so: --may-change-tests GLOB')]
      : []),
  ].join('\n');
}
