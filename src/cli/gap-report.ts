import { plural } from '../lib/format.ts';
import { bold, plain, yellow } from '../lib/style.ts';
import { describeExpectation } from '../proof/gaps/describe.ts';
import type { GapReport, Proof } from '../proof/types.ts';

const indented = (text: string) => plain(text).replace(/^/gm, '  ');

/** The advice of `kairos check`, around its report of the findings. */
export function withAdvice(
  report: string,
  { gaps = [], mutants, expectations = [] }: Proof & Partial<GapReport>,
): string {
  const tried = mutants ? mutants.killed + mutants.survived : 0;
  const noticed =
    tried > 0 ? `The tests noticed ${mutants?.killed} of ${plural(tried, 'wrong version')} of the changed lines.` : '';
  const count = gaps.length > 0 ? yellow(`${plural(gaps.length, 'gap')} in the tests.`) : '';
  return [
    ...expectations.map(
      (changed) => `${bold('Changed, as allowed:')} ${indented(describeExpectation(changed)).trimStart()}\n`,
    ),
    ...gaps.map(
      ({ file, line, kind, evidence }) =>
        `${bold(`${plain(file)}:${line}  `)}${yellow(`gap: ${kind}`)}\n${indented(evidence)}\n`,
    ),
    report,
    `${count} ${noticed}`.trim(),
  ]
    .filter(Boolean)
    .join('\n');
}
