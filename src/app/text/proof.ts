import type { CheckResult } from '../../engine/evidence.ts';
import { plural } from '../../lib/format.ts';
import { bold, dim, green, plain, red, yellow } from '../../lib/style.ts';
import { describeCheck as describeOutcome } from '../../proof/describe.ts';
import { describeExpectation } from '../../proof/gaps/describe.ts';
import type { Finding, GapReport, Proof } from '../../proof/types.ts';
import type { Need } from '../../workspace/types.ts';

export const describeNeed = ({ why, setting, value }: Need): string =>
  `${why} Add this line to .git/kairos/config, your own settings for this repo:\n  ${setting}: ${value}`;

export function describeCheck(check: CheckResult): string {
  return describeOutcome(check) + (check.need ? `\n${describeNeed(check.need)}` : '');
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
  const count = `${findings.length || 'No'} finding${findings.length === 1 ? '' : 's'} against ${base}${isUntested ? ', but no test ran' : ''}.`;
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

const indented = (text: string) => plain(text).replace(/^/gm, '  ');

/** The advice of `kairos check`, around its report of the findings. */
export function withAdvice(
  report: string,
  { gaps = [], mutants, expectations = [] }: Proof & Partial<GapReport>,
): string {
  const tried = mutants ? mutants.killed + mutants.survived : 0;
  const noticed =
    tried > 0 ? `The tests noticed ${mutants?.killed} of ${plural(tried, 'wrong version')} of the changed lines.` : '';
  const count = gaps.length > 0 ? yellow(`${plural(gaps.length, 'gap')}.`) : '';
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
