import type { JournalEvent } from '../../engine/events.ts';
import type { Section } from '../../contracts/brief.ts';
import { oneLine } from '../../lib/format.ts';
import type { Risk } from '../../engine/rows.ts';
import type { Settings } from '../../settings/settings.ts';

/** What any role's result may raise. Each becomes a row or a ledger entry, word for word. */
interface Raised {
  findings?: Risk[];
  risks?: Risk[];
  gaps?: string | (string | Partial<Risk & { missing: string }>)[];
  unenforced?: string[];
  questions?: string[];
  summary?: string;
}

/** How far a run's security findings have spread. */
export interface SecurityTrace {
  /** The words of each finding, and of each row or question that may be one retold. */
  findings: string[];
  /** The roles that have worked since a finding was passed on: by a gate, or to an automatic fix. */
  informed: Set<string>;
}

function wordsIn({ findings = [], risks = [], gaps, unenforced = [], questions = [] }: Raised): string[] {
  return [...findings, ...risks, ...(Array.isArray(gaps) ? gaps : []), ...unenforced, ...questions].flatMap(
    (each: string | Partial<Risk & { missing: string }>) =>
      typeof each === 'string' ? each : (each.description ?? each.missing ?? []),
  );
}

/** Another reviewer that names the very line of a security finding has likely seen the same flaw. */
export const sharesLine = (finding: Risk, others: Risk[]): boolean =>
  finding.file !== undefined && others.some(({ file, line }) => file === finding.file && line === finding.line);

export function traceSecurity(events: readonly JournalEvent[]): SecurityTrace {
  const informed = new Set<string>();
  const roles = new Map<string, string>();
  const words: string[] = [];
  const securityFindings: Risk[] = [];
  const others: Risk[] = [];
  let isMarked = false;
  let isPassedOn = false;
  for (const event of events) {
    if (event.type === 'gate-answered') isPassedOn = words.length > 0;
    if (event.type === 'agent-started') {
      roles.set(event.step, event.role);
      // Only the security reviewer's findings always wait for a gate.
      isPassedOn ||= isMarked;
      if (isPassedOn) informed.add(event.role);
    }
    if (event.type !== 'step-done' || event.kind !== 'agent') continue;
    // Version 0.1.0 stored the flag as `knowsHole`.
    const stored = event.result as { result?: Raised; sawSecurityFinding?: true; knowsHole?: true };
    const { result: raised = {}, sawSecurityFinding = stored.knowsHole } = stored;
    const isSecurity = roles.get(event.step) === 'security-reviewer';
    const marked = raised.findings?.filter(({ security }) => security) ?? [];
    isMarked ||= !isSecurity && marked.length > 0;
    words.push(...wordsIn(isSecurity || isPassedOn ? raised : { findings: marked }));
    if (sawSecurityFinding && raised.summary) words.push(raised.summary);
    for (const finding of raised.findings ?? [])
      (isSecurity || finding.security ? securityFindings : others).push(finding);
  }
  words.push(...wordsIn({ findings: others.filter((finding) => sharesLine(finding, securityFindings)) }));
  return { findings: words.map((each) => oneLine(each)).filter(Boolean), informed };
}

export function quotedIn(text: string, findings: string[]): string[] {
  const flat = findings.length > 0 ? oneLine(text.replaceAll('\\|', '|')) : '';
  return findings.filter((finding) => flat.includes(finding));
}

/** A writer that is briefed on a security finding is likely to name it in its summary. */
export function quotesSecurityFinding(brief: Section[], events: readonly JournalEvent[]): boolean {
  const { findings } = traceSecurity(events);
  const parts = brief.flatMap((section) => Object.values(section));
  return parts.some((part) => typeof part === 'string' && quotedIn(part, findings).length > 0);
}

/** Accepted risks and open constraints repeat a finding word for word, in documents that are no security report. */
export function withoutFindings(text: string, findings: string[]): string {
  const withheld = (line: string) => `${/^\s*[-|] /.exec(line)?.[0] ?? ''}A security finding is withheld here.`;
  return text.replace(/^.+$/gm, (line) => (quotedIn(line, findings).length > 0 ? withheld(line) : line));
}

export async function mayPostSecurity(settings: Settings, isPrivate: () => Promise<boolean>): Promise<boolean> {
  const policy = settings.get('post-security');
  return policy === 'private' ? isPrivate() : policy === 'always';
}
