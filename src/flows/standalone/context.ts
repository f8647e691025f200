import { renderArtifact } from '../../artifacts/artifact.ts';
import type { Outcome, Run } from '../../engine/flow.ts';
import { consult, filesAt, reportIn } from '../shared/consult.ts';

export async function contextFlow(run: Run, { base }: { base: string }): Promise<Outcome> {
  const { summary, stack, layout, patterns, conventions, testing, hazards } = await consult(
    run,
    'context-extractor',
    'context',
    base,
    [filesAt(base)],
  );
  const text = renderArtifact({
    head: { phase: 'context-extractor', status: 'ready', commit: base },
    what: summary,
    decision: 'none',
    next: 'later runs read this file, with your edits',
    body: {
      Stack: stack,
      Layout: layout,
      Patterns: patterns,
      Conventions: conventions,
      Testing: testing,
      Hazards: hazards,
    },
  });
  return reportIn(run, '00-context.md', text, [summary]);
}
