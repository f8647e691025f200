import { readArtifact } from '../artifacts/folder.ts';
import type { StepContext } from '../engine/context.ts';
import { lastResult } from '../engine/record.ts';
import { openStore } from '../engine/store.ts';
import { summarise } from '../proof/checks/summary.ts';
import { wordsOfCommand } from '../rules/brain.ts';
import { splitFrontmatter } from '../rules/markdown.ts';
import { matcher } from '../rules/paths.ts';
import type { Report } from '../rules/report.ts';
import { isTestPath } from '../rules/test-paths.ts';
import { manifestOf, scriptsBehind } from '../proof/change/config.ts';
import { listFiles, readFileAt } from '../workspace/changes.ts';
import { snapshotOf } from '../workspace/commits.ts';
import { commitMessage } from './agent/agent.ts';
import { proofContext } from './proof.ts';

type AtCommit<T> = T & { commit: string };

const RUNS_SCRIPT = /\b(?:npm|pnpm|yarn|bun)\s+(?:-\S+\s+)*(?:run(?:-script)?\s+(?:-\S+\s+)*)?([\w:.-]+)/g;
const RECIPES: Record<string, string[]> = {
  make: ['Makefile', 'makefile', 'GNUmakefile'],
  just: ['justfile', 'Justfile'],
};

export const teamsSteps = {
  parallel: async (_input: object, { session }: StepContext) => session.settings.get('parallel'),

  join: ({ onto, commit, message }: AtCommit<{ onto: string; message: string }>, { session }: StepContext) =>
    session.workspace.join(onto, [commit], commitMessage(session, message)),

  async release({ worktrees }: { worktrees: string[] }, { session }: StepContext) {
    await Promise.all(worktrees.map((name) => session.workspace.remove(name)));
  },

  /** The files that each other unfinished run of this repo plans to change. A damaged run has no say. */
  async 'other-plans'(_input: object, { session: { repo, record } }: StepContext) {
    const store = openStore(repo);
    const open = (await store.list()).filter(
      ({ id, state }) => id !== record.id && state !== 'done' && state !== 'stopped',
    );
    const records = await Promise.all(open.map(({ id }) => store.record(id).catch(() => undefined)));
    return records.flatMap((other) =>
      other ? { id: other.id, paths: lastResult<Report>(other, ['report'])?.plannedFiles ?? [] } : [],
    );
  },

  handoff: async ({ names }: { names: string[] }, { session: { repo, record } }: StepContext) =>
    names.map((name) => splitFrontmatter(readArtifact(repo, record.id, name).text).body),

  files: async ({ commit, globs }: AtCommit<{ globs: string[] }>, { session }: StepContext) =>
    (await listFiles(session.repo, commit)).filter(matcher(globs)),

  /** The files that a done command names, itself or by a package script, and those that the globs add. */
  async 'done-files'({ commit, command, globs }: AtCommit<{ command: string; globs: string[] }>, context: StepContext) {
    const { repo } = context.session;
    const manifest = manifestOf(await readFileAt(repo, commit, 'package.json'));
    const scripts = [...command.matchAll(RUNS_SCRIPT)].flatMap(([, name = '']) => scriptsBehind(manifest, name));
    const words = [command, ...scripts.map((name) => String(manifest.scripts?.[name] ?? ''))].flatMap(wordsOfCommand);
    const isGuarded = matcher([
      ...globs,
      ...words.filter((word) => !word.includes('*') || isTestPath(word)),
      ...words.flatMap((word) => (isTestPath(`${word}/`) ? `${word}/` : (RECIPES[word] ?? []))),
      // The proof itself guards the test script.
      ...(scripts.some((name) => !scriptsBehind(manifest, 'test').includes(name)) ? ['package.json'] : []),
    ]);
    return (await listFiles(repo, commit)).filter(isGuarded);
  },

  /** Runs a done command, or a part's check, on a clean checkout. It is never taken from a cache. */
  async command({ commit, command, outside }: AtCommit<{ command: string; outside?: boolean }>, context: StepContext) {
    const { workspace, repo, settings, signal, onProgress } = proofContext(context);
    onProgress(`Running ${command}`);
    const [result, { tree }] = await Promise.all([
      workspace.withClean(commit, (worktree) => worktree.run(command, { signal, outsideSandbox: outside })),
      snapshotOf(repo, commit),
    ]);
    return {
      ...summarise({ name: 'test', command, ...result }),
      commit,
      tree,
      sandboxed: settings.get('sandbox') === 'on' && !outside,
    };
  },
};
