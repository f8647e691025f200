import type { Proven } from '../../proof/types.ts';
import { oneLine } from '../../lib/format.ts';
import { issueOf } from '../link.ts';
import { mayPostSecurity, quotedIn, traceSecurity, withoutFindings } from '../posting/security.ts';
import { fitBody } from '../text/fit.ts';
import { inertLine } from '../text/inert.ts';
import { withoutSecrets } from '../text/secrets.ts';
import type { Forge } from '../types.ts';
import { aroundOurPart, describeRunForPull, ourPart } from './description.ts';
import type { Destination } from './destination.ts';
import type { LoadedRun } from './run.ts';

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
