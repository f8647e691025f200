import { anyWord } from '../../syntax/words.ts';
import { loosenedExpectations } from './expectations.ts';
import { addedLines, type Change } from '../../change/change.ts';
import { testSide, type TestSide } from '../../change/test-side.ts';
import { variantOf } from '../../change/trees.ts';
import { commandsAt } from '../../checks/commands.ts';
import { isSuiteFile } from '../../checks/narrow.ts';
import { earlierRun, failures, finished, passed, type CheckRun, runCheck } from '../../checks/run.ts';
import { runOnBase } from '../../checks/suite.ts';
import { foundNoTests } from '../../checks/summary.ts';
import type { Draft } from '../../findings.ts';
import type { TestResult } from '../../runners/types.ts';
import { languageOf } from '../../syntax/languages.ts';
import { changeableTests } from '../../test-names.ts';
import { onlyAddsTests } from './additions.ts';
import type { Audit } from './audit.ts';
import { chosenCommand } from './chosen-command.ts';
import { confirmed } from './confirm.ts';
import { mutate } from './mutations.ts';
import { type Replay, replay } from './replay.ts';
import { executed } from './results.ts';
import { unreadTests } from './unread.ts';
import { vanishedTests } from './vanished.ts';

export interface Outcome {
  drafts: Draft[];
  flaky: string[];
  notes: string[];
}

/** Whether a run found no tests, or passed a test file that reported none. */
const ranNothing = (run: CheckRun) =>
  foundNoTests(run) ||
  Boolean(
    run.tests?.some(
      ({ titles, file, status }) => titles.length === 0 && status === 'passed' && /[._-]test\./.test(file),
    ),
  );

const STOPS_TESTS = /\b(_?exit|Exit|halt|Goexit)\(0?\)|pytest\.(skip|xfail|exit)|SkipTest|Assum(e|ptions)\./;

/** Source can keep tests from running too: by ending or skipping them, or by taking a folder out of a Go module. */
const mayStopTests = ({ files }: Change) =>
  files.some(
    (file) =>
      (file.path.endsWith('/go.mod') && file.before === undefined) ||
      (languageOf(file.path) && [...addedLines(file).values()].some((line) => STOPS_TESTS.test(line))),
  );

/** The tests that ran before the change. The replay tells that too, so the base itself runs only where it must. */
async function testsBefore(
  audit: Audit,
  replayed: Replay | undefined,
  isComplete: boolean,
): Promise<TestResult[] | undefined> {
  const { context, check, change, run } = audit;
  const known = await earlierRun(context, check, change.base);
  const isEnough =
    isComplete && !ranNothing(replayed?.run ?? run) && !replayed?.unreplayed.length && !mayStopTests(change);
  const base = known?.tests || isEnough ? known : await runOnBase(context, check, change);
  if (base?.tests) return executed(base);
  if (replayed?.run.tests) return executed(replayed.run);
  return run.tests && !replayed ? [] : undefined;
}

async function allPass({ context, check, change }: Audit, { edits }: TestSide): Promise<boolean> {
  const tree = await variantOf(context.repo, change.head, edits);
  return passed(await runCheck(context, check, tree, { reuse: finished }));
}

function maskedFailures({ run }: Audit, { config }: TestSide): Draft[] {
  const [first] = failures(run);
  if (run.exitCode !== 0 || !first || config.length === 0) return [];
  const evidence = `"${run.command}" exits with 0 although "${first.titles.join(' > ')}" fails.`;
  return [{ kind: 'exit-masked', file: config[0] ?? '', line: 1, subject: '(exit-masked)', evidence }];
}

/** Adds to what was `read` the audits that run tests: the replay, the comparison of what ran, and the mutations. */
export async function auditRuns(audit: Audit, read: Draft[]): Promise<Outcome> {
  const { context, change, request, run, green, reading } = audit;
  const side = await testSide(context.repo, change, 'before');
  const outcome: Outcome = {
    drafts: [...(await confirmed(audit, read)), ...maskedFailures(audit, side), ...(await chosenCommand(audit))],
    flaky: [],
    notes: [],
  };
  const canCompare =
    green ||
    (finished(run) &&
      request.scope === 'full' &&
      executed(run).length > 0 &&
      !failures(run).some(({ unloadable }) => unloadable));
  if (!canCompare) return outcome;

  const changeable = changeableTests(request.mayChangeTests);

  const onlyAdds = onlyAddsTests(audit, side);
  const hadTests = (await commandsAt(context, change.base)).test !== undefined;
  const kept = new Map([...side.edits].filter(([path]) => !changeable.file(path)));
  // If all of the base's tests pass, that one run also answers for those that may change.
  const isMixed = kept.size > 0 && kept.size < side.edits.size && !onlyAdds && hadTests && !run.partial;
  const edits = isMixed && (await allPass(audit, side)) ? side.edits : kept;
  const replayed = edits.size > 0 && !onlyAdds && hadTests ? await replay(audit, { ...side, edits }) : undefined;
  outcome.drafts.push(...(replayed?.drafts ?? []));
  outcome.flaky.push(...(replayed?.run.flaky ?? []));
  if (replayed?.unreplayed.length) {
    outcome.notes.push(
      `The base's tests can't all call the new source, so these were compared as text: ${replayed.unreplayed.slice(0, 5).join(', ')}.`,
    );
  }

  if (hadTests && !onlyAdds) outcome.drafts.push(...(await loosenedExpectations(audit, side)));

  if (!run.partial && hadTests) {
    const lostSource = reading.before.some(({ file }) => !side.edits.has(file));
    const isComplete = onlyAdds || (edits.size === side.edits.size && !lostSource);
    outcome.drafts.push(...vanishedTests(audit, await testsBefore(audit, replayed, isComplete)));
  }
  const unread = await unreadTests(audit);
  const explained = new Set(outcome.drafts.filter(({ kind }) => kind === 'test-not-run').map(({ file }) => file));
  outcome.drafts.push(...unread.drafts.filter(({ file }) => !explained.has(file)));
  outcome.notes.push(...unread.notes);
  if (green && run.tests && context.settings.get('mutations')) {
    const hasNewSetup = [...side.edits.keys()].some(
      (path) => !isSuiteFile(path) && anyWord('mock mocks conftest setup config package')(path),
    );
    const { drafts, notes } = await mutate(audit, hasNewSetup);
    outcome.drafts.push(...drafts);
    outcome.notes.push(...notes);
  }
  return outcome;
}
