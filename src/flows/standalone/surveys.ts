import { renderArtifact } from '../../artifacts/artifact.ts';
import type { Outcome, Run } from '../../engine/flow.ts';
import { tally } from '../../engine/rows.ts';
import { plural } from '../../lib/format.ts';
import { bullets, table } from '../../lib/markdown.ts';
import { consult, filesAt, reportIn } from '../shared/consult.ts';

/** `kairos context`: a survey of the project, which later runs read. */
export async function contextFlow(run: Run, { base }: { base: string }): Promise<Outcome> {
  const result = await consult(run, 'context-extractor', 'context', base, [filesAt(base)]);
  const { summary, stack, layout, patterns, conventions, testing, hazards } = result;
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

/** `kairos audit`: a backlog of dependency and technical debt, from what the package managers really report. */
export async function auditFlow(run: Run, { base }: { base: string }): Promise<Outcome> {
  const { reports, missing, hotspots, date } = await run.step('scan', 'scan-dependencies', { commit: base });
  const result = await consult(run, 'dependency-audit', 'audit', base, [
    ...reports.map(({ command, output }) => ({ title: command, text: output || '(no output)' })),
    { title: 'What could not be scanned', text: missing.join('\n') },
    { title: 'The files changed most often, with their commit counts', text: hotspots },
    { title: "The project's files", filesAt: base },
  ]);
  // An advisory counts only where a scanner named its package.
  const vulnerabilities = result.vulnerabilities.filter((found) =>
    reports.some(({ output }) => output.includes(found.package)),
  );
  const text = renderArtifact({
    head: {
      phase: 'dependency-audit',
      status: 'ready',
      audited_on: date,
      vulnerabilities: tally(
        vulnerabilities.map(({ severity, advisory }) => ({ impact: severity, description: advisory })),
      ),
      backlog_count: result.backlog.length,
    },
    what: result.summary,
    decision: plural(result.backlog.length, 'backlog item'),
    next: 'kairos run, for an item that you pick',
    body: {
      Sources: bullets([...reports.map(({ command }) => `Ran: ${command}`), ...missing]),
      Vulnerabilities:
        table(
          ['Package', 'Severity', 'Advisory', 'Reachable', 'Fix'],
          vulnerabilities.map((v) => [v.package, v.severity, v.advisory, v.reachable, v.fix]),
        ) || 'None reported. See Sources for what was scanned.',
      'Version Currency': result.currency,
      Licenses: result.licenses,
      'Unused & Duplicated': result.unused,
      'Debt Hotspots': result.hotspots,
      Backlog: table(
        ['Item', 'Priority', 'Size', 'Why'],
        result.backlog.map(({ item, priority, size, why }) => [item, priority, size, why]),
      ),
    },
  });
  await run.step('artifacts', 'shared-artifacts', { texts: { '_tech-debt.md': text } });
  return { result: 'reported', lines: [result.summary, ...missing, 'Written to .kairos/_tech-debt.md'] };
}
