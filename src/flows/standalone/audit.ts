import { renderArtifact } from '../../artifacts/artifact.ts';
import { plural } from '../../lib/format.ts';
import { bullets, table } from '../../lib/markdown.ts';
import { tally } from '../../engine/rows.ts';
import type { Outcome, Run } from '../../engine/flow.ts';
import { consult } from '../shared/consult.ts';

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
