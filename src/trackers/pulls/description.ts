import type { Report } from '../../artifacts/report.ts';
import type { CriterionEvidence } from '../../engine/evidence.ts';
import { lastResult, type RunRecord, type StepRecord } from '../../engine/record.ts';
import { formatDollars, oneLine, plural } from '../../lib/format.ts';
import { bullets, sections, table } from '../../lib/markdown.ts';
import { describeCheck, describeFinding } from '../../proof/describe.ts';
import type { Proven, Receipt } from '../../proof/types.ts';
import { issueOf } from '../link.ts';
import { mayPostSecurity, quotedIn, traceSecurity, withoutFindings } from '../posting/security.ts';
import { fitBody } from '../text/fit.ts';
import { inertLine } from '../text/inert.ts';
import { withoutSecrets } from '../text/secrets.ts';
import type { Forge } from '../types.ts';
import type { Destination } from './destination.ts';
import type { LoadedRun } from './link.ts';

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

function describeRunForPull(record: RunRecord, receipt: Receipt): string {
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
function aroundOurPart(description: string): [before: string, after: string] {
  const [start, end] = [description.indexOf(START), description.lastIndexOf(END)];
  if (start === -1 || end < start) return [description.trim() && `${description.trimEnd()}\n\n`, ''];
  return [description.slice(0, start), description.slice(end + END.length)];
}

const ourPart = (text: string): string => `${START}\n\n${text}\n\n${END}`;

/** Agents' text without secrets, and without security findings unless they may be posted here. */
async function cleaned({ repo, settings, events }: LoadedRun, forge: Forge, text: string): Promise<string> {
  const findings = quotedIn(text, traceSecurity(events).findings);
  const mayQuote = findings.length === 0 || (await mayPostSecurity(settings, () => forge.isPrivate()));
  return withoutSecrets(mayQuote ? text : withoutFindings(text, findings), repo, settings);
}

export async function descriptionFor(
  run: LoadedRun,
  { forge, home }: Destination,
  { receipt }: Proven,
  present: string,
): Promise<string> {
  const issue = issueOf(run.events);
  const isHere = issue?.link.isOwn && issue.link.address.site === home.project.site;
  const verb = isHere && run.settings.get('close-issue') ? 'Closes' : 'For';
  const lead = issue ? `${verb} ${isHere ? issue.reference : `[${issue.reference}](${issue.link.url})`}.\n\n` : '';
  const [before, after] = aroundOurPart(present);
  const limit = forge.limit - (before + ourPart(lead) + after).length;
  const text = await cleaned(run, forge, describeRunForPull(run.record, receipt));
  const draft = { text, footer: '', whole: `.kairos/${run.record.id}/` };
  return before + ourPart(lead + fitBody({ render: forge.render, limit: Math.max(0, limit) }, draft)) + after;
}

export async function titleFor(run: LoadedRun, forge: Forge): Promise<string> {
  const reference = issueOf(run.events)?.reference ?? '#';
  const words = inertLine(await cleaned(run, forge, run.record.created.title));
  // Jira links a pull request by the key in its title.
  return oneLine(reference.includes('#') ? words : `${reference}: ${words}`, 200);
}
