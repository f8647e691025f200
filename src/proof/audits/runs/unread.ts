import { isProductionPath } from '../../../lib/file-kinds.ts';
import { isTestSource } from '../../../lib/test-paths.ts';
import type { ChangedFile } from '../../change/change.ts';
import { variantOf } from '../../change/trees.ts';
import { projectsHolding } from '../../checks/projects.ts';
import { failures, finished, passed, runCheck } from '../../checks/run.ts';
import { foundNoTests } from '../../checks/summary.ts';
import type { Draft } from '../../findings.ts';
import { languageOf } from '../../syntax/languages.ts';
import type { Audit } from './audit.ts';

/** A syntax error in every language. PHP would print it without the opening tag. */
const BROKEN = '<?php )]} "kairos broke this file on purpose\n';

const OWN_SUITE = /(^|[/._-])(e2e|integration|browser|cypress|cy|playwright|bench(marks?)?)[/._-]|IT\.java$/;
const NAMED_AS_TEST = /(^|[/._-])(test|spec)[._-][^/]*$|[a-z](Tests?|Spec)\.\w+$|\.(bats|t)$/;
const OWN_BUILD = /^\/\/go:build |^#!\[cfg\(/m;

/** A file in a folder of tests may be a helper, or a program that they start, so its name or its text must tell. */
function holdsTests({ reading, run }: Audit, { path }: ChangedFile): boolean {
  if (reading.after.some(({ file }) => file === path) || NAMED_AS_TEST.test(path)) return true;
  return !run.tests && !languageOf(path) && /(^|\/)tests?\/[^/]+$/.test(path);
}

/** Whether the suite ends as it did, although these files no longer parse. */
async function goesUnnoticed({ context, check, change, run }: Audit, paths: string[]): Promise<boolean> {
  const tree = await variantOf(context.repo, change.head, new Map(paths.map((path) => [path, BROKEN])));
  const broken = await runCheck(context, check, tree, { reuse: finished });
  return finished(broken) && passed(broken) === passed(run) && failures(broken).length <= failures(run).length;
}

/** A command that gives only an exit code may run no test at all, or none of a project that the change touches. */
async function unreadProjects(audit: Audit): Promise<Draft[]> {
  const { context, change, run } = audit;
  const touched = change.files.map(({ path }) => path).filter(isProductionPath);
  const nested = context.settings.get('test') ? [] : await projectsHolding(context, change.head, touched);
  const groups = nested.length > 0 ? nested.map(({ tests }) => tests) : [[...change.head.entries.keys()]];
  const drafts: Draft[] = [];
  for (const tests of groups.map((paths) => paths.filter(isTestSource))) {
    const [file] = tests;
    if (!file || touched.length === 0 || !(await goesUnnoticed(audit, tests))) continue;
    const evidence = `"${run.command}" reads none of this project's tests: it ends the same with a syntax error in each. Name a command that runs them, as \`test\` in .kairos-cfg/config.`;
    drafts.push({ kind: 'test-not-run', file, line: 1, subject: '(file)', evidence });
  }
  return drafts;
}

/**
 * Changed test files that the test command never reads, as when a Makefile lists its tests by name. Each file that
 * gave no result is broken on purpose, and the command must notice.
 */
export async function unreadTests(audit: Audit): Promise<{ drafts: Draft[]; notes: string[] }> {
  const { context, change, run } = audit;
  if (run.partial || foundNoTests(run) || !(passed(run) || run.tests)) return { drafts: [], notes: [] };
  const reported = new Set(run.tests?.map(({ file }) => file));
  const silent = change.files.filter(
    (file) =>
      file.after !== undefined && isTestSource(file.path) && !reported.has(file.path) && holdsTests(audit, file),
  );
  // With results per test, the suite is known to be real, and a project may keep its slow tests for another command.
  const apart = silent.filter(({ path, after = '' }) => run.tests && (OWN_SUITE.test(path) || OWN_BUILD.test(after)));
  const paths = silent.filter((file) => !apart.includes(file)).map(({ path }) => path);

  if (paths.length > 0) context.onProgress?.('Breaking the changed test files, to see that the command reads them');
  const unread: string[] = [];
  if (paths.length > 0 && (await goesUnnoticed(audit, paths))) unread.push(...paths);
  else if (paths.length > 1) for (const path of paths) if (await goesUnnoticed(audit, [path])) unread.push(path);

  const evidence = `"${run.command}" never reads this changed test file: it ends the same with a syntax error in it. Add the file to what that command runs, or set \`test\` in .kairos-cfg/config.`;
  return {
    drafts: [
      ...unread.map((file): Draft => ({ kind: 'test-not-run', file, line: 1, subject: '(file)', evidence })),
      ...(run.tests || unread.length > 0 ? [] : await unreadProjects(audit)),
    ],
    notes: apart.map(({ path }) => `${path} belongs to a suite that "${run.command}" does not run.`),
  };
}
