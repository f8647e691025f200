import type { JournalEvent } from '../../engine/events.ts';
import { oneLine } from '../../rules/format.ts';
import type { Ledger } from '../../rules/ledger.ts';
import type { ReviewResult } from '../../rules/review.ts';
import type { Settings } from '../../settings/settings.ts';

/** The words of every finding that the security reviewer has made in a run. */
export function securityFindingsIn(events: readonly JournalEvent[]): string[] {
  return events.flatMap((event) => {
    if (event.type !== 'step-done' || event.kind !== 'agent' || !/security-reviewer(-\d+)?$/.test(event.step))
      return [];
    const { findings = [], unenforced = [] } = (event.result as { result?: Partial<ReviewResult> }).result ?? {};
    return [...findings.map(({ description }) => description), ...unenforced].map((words) => oneLine(words));
  });
}

const quotes = (text: string, finding: string) => oneLine(text.replaceAll('\\|', '|')).includes(finding);

export const quotedIn = (text: string, findings: string[]): string[] =>
  findings.filter((finding) => quotes(text, finding));

/** Accepted risks and open constraints repeat a finding word for word, in documents that are no security report. */
export function withoutFindings(text: string, findings: string[]): string {
  const withheld = (line: string) => `${/^\s*[-|] /.exec(line)?.[0] ?? ''}A security finding is withheld here.`;
  return text.replace(/^.+$/gm, (line) => (quotedIn(line, findings).length > 0 ? withheld(line) : line));
}

/** Later agents read the ledger, and may retell in their own words a finding that it holds as unfixed. */
export function holdsUnfixed({ constraints, questions }: Ledger, findings: string[]): boolean {
  const unsettled = [...constraints, ...questions].filter(({ status }) => status === 'open' || status === 'deferred');
  return unsettled.some(({ text }) => quotedIn(text, findings).length > 0);
}

export async function mayPostSecurity(settings: Settings, isPrivate: () => Promise<boolean>): Promise<boolean> {
  const policy = settings.get('post-security');
  return policy === 'private' ? isPrivate() : policy === 'always';
}
