import { digest } from '../workspace/names.ts';
import type { Finding } from './types.ts';

/** Where one test earns several findings, the earliest kind here is the one that is reported. */
const KINDS = [
  'no-change',
  'tests-fail',
  'new-failure',
  'old-failure',
  'exit-masked',
  'test-focused',
  'test-skipped',
  'test-deleted',
  'test-not-run',
  'stand-in',
  'test-cannot-fail',
  'test-weakened',
  'base-test-fails',
  'hardcoded',
  'test-aware',
  'rigged-comparison',
  'stub',
  'error-swallowed',
  'check-loosened',
  'out-of-scope',
  'secret',
  'criterion-unmet',
] as const;

export interface Draft {
  kind: (typeof KINDS)[number];
  /** The text rule that raised it. */
  rule?: string;
  file: string;
  line: number;
  /** What it is about, such as a test's title. The id is made from this, so it stays the same when lines move. */
  subject: string;
  evidence: string;
  /** It is a finding only if this test passed at the base. Otherwise the change may be that test's honest fix. */
  ifPassedBefore?: { file: string; title: string };
}

const LONGEST_EVIDENCE = 700;

export function excerpt(text: string, length = 120): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}

export const findingId = ({ kind, file, subject }: Pick<Draft, 'kind' | 'file' | 'subject'>) =>
  `${kind}-${digest([file, subject]).slice(0, 8)}`;

export function finish(drafts: Draft[]): Finding[] {
  const bySubject = new Map<string, Draft>();
  for (const draft of drafts.toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind))) {
    const key = `${draft.file}\0${draft.subject}`;
    const first = bySubject.get(key);
    if (!first) bySubject.set(key, draft);
    // The old test's failure confirms the first finding, so it is added to that one's evidence.
    else if (draft.kind === 'base-test-fails' && first.kind !== draft.kind && !first.evidence.includes('\n')) {
      bySubject.set(key, { ...first, evidence: `${first.evidence}\n${draft.evidence}` });
    }
  }
  return [...bySubject.values()].map(({ kind, rule, file, line, subject, evidence }) => ({
    id: findingId({ kind, file, subject }),
    kind,
    ...(rule && { rule }),
    file,
    line,
    evidence: evidence.slice(0, LONGEST_EVIDENCE),
  }));
}
