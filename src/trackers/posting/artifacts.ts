import { withoutPendingDecision } from '../../artifacts/artifact.ts';
import type { Report } from '../../artifacts/report.ts';
import { REVIEWERS } from '../../contracts/review.ts';
import { readArtifact } from '../../engine/artifact-files.ts';
import type { JournalEvent } from '../../engine/events.ts';
import { lastResult } from '../../engine/record.ts';
import type { Session } from '../../engine/session.ts';
import { splitFrontmatter } from '../../lib/markdown.ts';
import { epicOf, type TrackedIssue } from '../link.ts';
import type { CommentPost, Post } from './outbox.ts';
import { quotedIn, traceSecurity } from './security.ts';

const QA_PLAN = '05b-qa-plan.md';

const TITLES: Record<string, string> = {
  '00b-impact.md': 'Impact assessment',
  '02-architecture.md': 'Design',
  '04-review.md': 'Code review',
  [QA_PLAN]: 'QA plan',
};

const titleOf = (file: string) =>
  TITLES[file] ??
  file
    .replace(/^\w+-|\.md$/g, '')
    .replaceAll('-', ' ')
    .replace(/^./, (first) => first.toUpperCase());

function artifactPosts({ repo, record, events }: Session, issue: TrackedIssue, file: string, report?: Report): Post[] {
  const { body } = splitFrontmatter(readArtifact(repo, record.id, file).text);
  const { findings, informed } = traceSecurity(events);
  // An agent that knows of a finding may retell it in words of its own, which nothing can look for.
  const mayRetell = informed.size > 0 || quotedIn(body, findings).length > 0;
  const comment = (heading: string): Omit<CommentPost, 'to'> => ({
    type: 'comment',

    text: `## ${heading}\n\n${withoutPendingDecision(body).replace(/^## /gm, '### ')}`,
    whole: `.kairos/${record.id}/${file}`,
    security: file === REVIEWERS['security-reviewer'].file || mayRetell || undefined,
  });
  const epic =
    file === QA_PLAN ? epicOf(issue, (report?.settings?.epic_ref as { key?: string } | undefined)?.key) : undefined;
  return [
    { name: file, to: issue.link.address, ...comment(titleOf(file)) },
    ...(epic ? [{ name: `${file} on the epic`, to: epic, ...comment(`QA plan for ${issue.reference}`) }] : []),
  ];
}

/** What an event adds to the issue: the artifacts that it approves, as they stand, and the size at that moment. */
export function postsFor(event: JournalEvent, session: Session, issue: TrackedIssue): Post[] {
  const { record } = session;
  const isDisposal = event.type === 'step-done' && event.kind === 'dispositions';
  const gate = isDisposal ? record.answers.at(-1) : event;
  if (gate?.type !== 'gate-answered' || gate.answer.choice === 'changes') return [];
  const report = lastResult<Report>(record, ['report']);
  const files = (gate.artifacts ?? []).filter((file) => /^\d.*\.md$/.test(file));
  const { address, sizeLabels } = issue.link;
  const hasStarted = record.answers.some(
    (answered) => answered.gate === 'start' && answered.answer.choice !== 'changes',
  );
  const size: Post[] =
    hasStarted && report?.size
      ? [{ name: 'size label', type: 'size', to: address, label: `size:${report.size}`, replaces: sizeLabels }]
      : [];
  return [...files.flatMap((file) => artifactPosts(session, issue, file, report)), ...size];
}
