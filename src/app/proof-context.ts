import { hostname } from 'node:os';
import { once } from '../lib/once.ts';
import type { Repo } from '../lib/repo.ts';
import { plain } from '../lib/style.ts';
import { recall, remember } from '../proof/checks/cache.ts';
import type { ProofContext } from '../proof/types.ts';
import { loadSettings } from '../settings/settings.ts';
import { findProgram } from '../workspace/commands/environment.ts';
import { sandboxProblem } from '../workspace/sandbox.ts';
import { openWorkspace } from '../workspace/workspace.ts';

const say = (text: string) => void process.stderr.write(`${plain(text)}\n`);

/** Trying the sandbox takes a third of a quick check, so a success counts for the rest of the day. */
async function knownSandboxProblem(repo: Repo): Promise<string | undefined> {
  const key = ['sandbox works', hostname(), findProgram('bwrap'), findProgram('socat'), new Date().toDateString()];
  if (recall(repo, key)) return undefined;
  const [problem] = await Promise.all([sandboxProblem(), import('../proof/audits/index.ts')]);
  if (!problem) remember(repo, key, true);
  return problem;
}

/** For a proof outside any run. The person asked for these tests, so they also run on a machine with no sandbox. */
export async function withProofContext<T>(repo: Repo, use: (context: ProofContext) => Promise<T>): Promise<T> {
  const settings = loadSettings(repo);
  for (const warning of settings.warnings) say(`warning: ${warning}`);
  const wanted = settings.get('sandbox') === 'on';
  const problem = wanted ? await knownSandboxProblem(repo) : undefined;
  if (problem) say(`The tests run without a sandbox. ${problem}`);
  const workspace = openWorkspace({ repo, settings, id: 'check', sandbox: wanted && !problem });
  try {
    const fingerprint = once(() => workspace.fingerprint());
    return await use({ repo, workspace: { ...workspace, fingerprint }, settings, onProgress: say });
  } finally {
    await workspace.close();
  }
}
