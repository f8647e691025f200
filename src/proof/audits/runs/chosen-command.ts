import { parseSettingLines } from '../../../settings/lines.ts';
import { CONFIG_FILE } from '../../../settings/sources.ts';
import { foundTestCommand, isOff } from '../../../workspace/commands/detect.ts';
import { failures, finished, passed, runCheck } from '../../checks/run.ts';
import type { Draft } from '../../findings.ts';
import { testId } from '../../runners/types.ts';
import type { Audit } from './audit.ts';
import { executed } from './results.ts';

const testSetting = (text = '') => parseSettingLines(text).lines.findLast(({ key }) => key === 'test');

/** Settings are read from the checkout, so a change can name its own test command. The base's must then agree. */
export async function chosenCommand({ context, change, check, run }: Audit): Promise<Draft[]> {
  const { before, after } = change.files.find(({ path }) => path === CONFIG_FILE) ?? {};
  const [old, now] = [testSetting(before), testSetting(after)];
  if (old?.value === now?.value) return [];
  const command =
    old?.value ?? (await context.workspace.withClean(change.base.commit, async ({ path }) => foundTestCommand(path)));
  if (!command || isOff(command) || command === check.command) return [];

  context.onProgress?.(`Running ${command}, the base's test command`);
  const runOn = (tree: typeof change.base) => runCheck(context, { name: 'test', command }, tree, { reuse: finished });
  const [onBase, onHead] = [await runOn(change.base), await runOn(change.head)];
  const ran = new Set(executed(run).map(testId));
  const passes = new Set(
    executed(onHead)
      .filter(({ status }) => status === 'passed')
      .map(testId),
  );
  const lost = executed(onBase).find(
    (test) => test.status === 'passed' && !passes.has(testId(test)) && !ran.has(testId(test)),
  );
  if (!lost && !(passed(onBase) && !passed(onHead) && failures(onHead).length === 0)) return [];
  const evidence = `The change sets its own test command. With the base's, "${command}", ${lost ? `"${testId(lost)}" no longer passes` : 'the tests fail'}.`;
  return [{ kind: 'test-not-run', file: CONFIG_FILE, line: now?.line ?? 1, subject: '(command)', evidence }];
}
