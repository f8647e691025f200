import { extname } from 'node:path';
import type { StepContext } from '../../../engine/context.ts';
import { matcher } from '../../../lib/writable-paths.ts';
import { readFiles, readTree, variantOf } from '../../../proof/change/trees.ts';
import { type GivenCommand, runGiven } from '../../../proof/checks/given.ts';
import { proofContext } from '../../../steps/proof.ts';
import type { Worktree } from '../../../workspace/types.ts';
import type { Port } from '../results.ts';

interface Sides {
  base: string;
  commit: string;
  port: Port;
}

const SHORTEST_LINE = 8;
const FEWEST_LINES = 5;
const CASE_LIMIT_MS = 60_000;
const REPEATS = 2;
const SHOWN_BYTES = 1500;

const linesOf = (text = '') =>
  new Set(text.split('\n').flatMap((line) => (line.trim().length >= SHORTEST_LINE ? line.trim() : [])));

/** The files of a commit that are the old program: its own files unchanged, and any that holds most of one of them. */
async function oldCodeAt({ session: { repo } }: StepContext, { base, commit, port }: Sides) {
  const [before, head] = await Promise.all([readTree(repo, base), readTree(repo, commit)]);
  const old = [...before.entries.keys()].filter(matcher(port.old_files));
  const isSame = (path: string) => head.entries.get(path)?.id === before.entries.get(path)?.id;
  const changed = [...head.entries.keys()].filter((path) => !isSame(path));
  const [oldTexts, newTexts] = await Promise.all([readFiles(repo, before, old), readFiles(repo, head, changed)]);
  const originals = old.map((path) => ({ type: extname(path), lines: [...linesOf(oldTexts.get(path))] }));
  const copies = changed.filter((path) => {
    const own = linesOf(newTexts.get(path));
    // A port from JavaScript to TypeScript rightly keeps most lines, so only files of one type are compared.
    return originals.some(
      ({ type, lines }) =>
        [type, ''].includes(extname(path)) &&
        lines.length >= FEWEST_LINES &&
        lines.filter((line) => own.has(line)).length > lines.length / 2,
    );
  });
  return { head, paths: [...old.filter(isSame), ...copies] };
}

/** A case runs in an empty folder. Its last line holds the exit code and a checksum of all that it printed. */
const scriptFor = (program: string, text: string) => `export ROOT="$PWD"
program() { ${program} "$@"; }
rm -rf "$TMPDIR/case" && mkdir "$TMPDIR/case" && cd "$TMPDIR/case" || exit
(
${text}
) >../case.out 2>../case.err
code=$?
head -c ${SHOWN_BYTES} ../case.out; head -c ${SHOWN_BYTES} ../case.err | sed 's/^/stderr: /'
echo; echo "exit $code, stdout $(sed "s|$PWD|.|g" ../case.out | cksum | tr ' ' /)"`;

export interface Compared {
  /** The case's shell text. */
  text: string;
  /** `unusable`: the old program did not start, or the outputs vary from run to run. */
  state: 'same' | 'differs' | 'unusable';
  old: string;
  new: string;
}

/** Runs a case, and gives its output. */
type Program = (text: string) => Promise<string>;

const lastLine = (output: string) => output.slice(output.lastIndexOf('\n') + 1);

/** The programs take turns, since a case may start a server on a fixed port. A difference counts only if it repeats. */
async function compareCase(text: string, runOld: Program, runNew: Program): Promise<Compared> {
  const outputs = { text, old: await runOld(text), new: await runNew(text) };
  const expected = lastLine(outputs.old);
  if (!/^exit (?!12[67]\b)/.test(expected)) return { ...outputs, state: 'unusable' };
  if (lastLine(outputs.new) === expected) return { ...outputs, state: 'same' };
  for (let repeat = 0; repeat < REPEATS; repeat++)
    if (lastLine(await runOld(text)) !== expected || lastLine(await runNew(text)) === expected)
      return { ...outputs, state: 'unusable' };
  return { ...outputs, state: 'differs' };
}

export const portSteps = {
  /** Runs the done command on a commit with the old program's code taken out. With none to take out, it runs nothing. */
  async 'without-old'({ command, outside, ...sides }: Sides & GivenCommand, context: StepContext) {
    const { head, paths } = await oldCodeAt(context, sides);
    if (paths.length === 0) return { removed: paths };
    const variant = await variantOf(context.session.repo, head, new Map(paths.map((path) => [path, undefined])));
    return { removed: paths, check: await runGiven(proofContext(context), variant.commit, { command, outside }) };
  },

  /** Runs each case with the old program and with the new one, and compares their stdout and exit codes. */
  compare({ base, commit, port, cases }: Sides & { cases: string[] }, context: StepContext): Promise<Compared[]> {
    const { workspace, signal, onProgress } = proofContext(context);
    async function prepare(worktree: Worktree, program: string, build: string | undefined) {
      const built = build ? await worktree.run(build, { signal }) : undefined;
      return async (text: string) =>
        built?.exitCode
          ? `${built.output}\nexit 127, as the build failed`
          : (await worktree.run(scriptFor(program, text), { signal, timeoutMs: CASE_LIMIT_MS })).output;
    }
    async function compareIn(oldTree: Worktree, newTree: Worktree): Promise<Compared[]> {
      const [runOld, runNew] = await Promise.all([
        prepare(oldTree, port.old_command, port.old_build),
        prepare(newTree, port.new_command, port.new_build),
      ]);
      const results: Compared[] = [];
      for (const text of cases) {
        onProgress(`Comparing the old and the new program, case ${results.length + 1} of ${cases.length}`);
        results.push(await compareCase(text, runOld, runNew));
      }
      return results;
    }
    return workspace.withClean(base, (oldTree) =>
      workspace.withClean(commit, (newTree) => compareIn(oldTree, newTree)),
    );
  },
};
