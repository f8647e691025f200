import type { Run } from '../../engine/flow.ts';
import type { Issue } from '../../trackers/link.ts';

/** Where nobody who can push is known to have read an issue's text, a person reads it before any agent does. */
export async function confirmIssue(run: Run, issue: Issue | undefined): Promise<void> {
  if (!issue?.unconfirmed) return;
  await run.gate({
    id: 'issue',
    title: `Work on ${issue.reference} as it is quoted here?`,
    attention: [issue.unconfirmed, issue.text],
    choices: { approve: 'start, with exactly this text' },
  });
}
