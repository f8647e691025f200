import { lastResult, type RunRecord, type StepRecord } from '../../engine/record.ts';
import type { CriterionEvidence } from '../../engine/evidence.ts';
import type { Receipt } from '../../proof/types.ts';
import { describeCheck, describeFinding } from '../../proof/describe.ts';
import { formatDollars, plural } from '../../lib/format.ts';
import { bullets, sections, table } from '../../lib/markdown.ts';
import type { Report } from '../../artifacts/report.ts';

// Link definitions, which no service shows. Bitbucket would show an HTML comment.
const START = '[//]: # (Kairos rewrites this part)';
const END = '[//]: # (Kairos leaves the rest alone)';

const STATES: Record<CriterionEvidence['state'], string> = {
  proven: 'proven',
  manual: 'for a person to check',
  unproven: 'not proven',
  unmet: 'not met, and waived',
};

/** What each writer said of its change. */
export function changesIn(results: StepRecord[]): string[] {
  const said = results.flatMap(({ kind, result }) => {
    const { changes = [], result: answer } = (result as { changes?: unknown[]; result?: { summary?: string } }) ?? {};
    return kind === 'agent' && changes.length > 0 ? (answer?.summary ?? []) : [];
  });
  return [...new Set(said)];
}

function receiptLines({ result, tree, base, checks, gates, costUsd, terms }: Receipt): string[] {
  const byPerson = gates.filter(({ by }) => by !== 'rule').length;
  return [
    result === 'verified'
      ? `Verified: Kairos ran the checks itself on tree \`${tree.slice(0, 12)}\`, against base \`${base.slice(0, 12)}\`.`
      : 'Unverified: the project has no tests to run.',
    ...checks.map((check) => describeCheck({ ...check, command: `\`${check.command}\`` })),
    ...(terms.mayChangeTests.length > 0
      ? [`Tests that were allowed to change what they expect: ${terms.mayChangeTests.join(', ')}`]
      : []),
    `${plural(byPerson, 'gate')} answered by a person, and ${gates.length - byPerson} by rule. Cost: ${formatDollars(costUsd)}.`,
    'The whole receipt is in a header of the last commit. To check it: `kairos verify`',
  ];
}

export function describeRunForPull(record: RunRecord, receipt: Receipt): string {
  const { ledger, handOver } = lastResult<Report>(record, ['report']) ?? {};
  const risks = [
    ...(ledger?.acceptedRisks ?? []),
    ...receipt.waivers.map(({ finding, reason }) => `Waived: ${describeFinding(finding)} Reason: ${reason}`),
    ...receipt.terms.waivedFailures.map((failure) => `Failed before this change, and may still: ${failure}`),
  ];
  const open =
    ledger?.questions.flatMap(({ status, text }) => (status === 'answered' ? [] : `${text} (${status})`)) ?? [];
  return sections({
    Summary: bullets(changesIn([...record.earlierResults, ...record.results])) || record.created.title,
    'Added on the way': bullets(handOver?.added ?? []),
    Criteria: table(
      ['ID', 'Criterion', 'Result', 'Tests'],
      receipt.criteria.map(({ id, text, state, tests }) => [id, text, STATES[state], tests.join('; ')]),
    ),
    Receipt: bullets(receiptLines(receipt)),
    'Accepted risks': bullets(risks),
    'Left open': bullets(open),
  });
}

/** What people have written around Kairos's part of a description. */
export function aroundOurPart(description: string): [before: string, after: string] {
  const [start, end] = [description.indexOf(START), description.lastIndexOf(END)];
  if (start === -1 || end < start) return [description.trim() && `${description.trimEnd()}\n\n`, ''];
  return [description.slice(0, start), description.slice(end + END.length)];
}

export const ourPart = (text: string): string => `${START}\n\n${text}\n\n${END}`;
