import { renderArtifact, rowTable } from '../../artifacts/artifact.ts';
import type { SettledRow } from '../../artifacts/report.ts';
import type { Reviewer, ReviewerReport } from '../../contracts/review.ts';
import { DISPOSITIONS, isSerious, placeOf, tally } from '../../engine/rows.ts';
import { plural } from '../../lib/format.ts';
import { bullets, table } from '../../lib/markdown.ts';
import { describeCheck } from '../../proof/describe.ts';
import type { Proof } from '../../proof/types.ts';

/** Kairos has no threshold of its own: a figure passes or fails only against the project's. */
function coverageSummary(proof: Proof | undefined) {
  const line = proof?.checks.find(({ name, partial }) => name === 'test' && !partial)?.coverage;
  const threshold = proof?.requiredCoverage;
  if (line === undefined || threshold === undefined) return { status: 'UNKNOWN', line, threshold };
  return { status: line >= threshold ? 'PASS' : 'FAIL', line, threshold };
}

function testHead(proof: Proof | undefined) {
  const suite = proof?.checks.find(({ name }) => name === 'test');
  return {
    execution: suite && {
      scope: suite.partial ? 'targeted' : 'full',
      command: suite.command,
      exit_code: suite.exitCode,
      tests_passed: suite.tests?.passed,
      tests_failed: suite.tests?.failed,
      tests_skipped: suite.tests?.skipped,
    },
    coverage_summary: coverageSummary(proof),
  };
}

/** A reviewer's artifact. Its verdict and tallies are computed here, never taken from the agent. */
export function reviewDocument(
  reviewer: Reviewer,
  { result, rows, pass, history }: ReviewerReport,
  proof: Proof | undefined,
  settled: SettledRow[] = [],
): string {
  const serious = rows.filter(isSerious).length;
  const checks = [bullets(proof?.checks.map(describeCheck) ?? []), result.checked].filter(Boolean).join('\n\n');
  const signal = { issues_critical_high: serious, iteration: pass };
  const verdict = {
    status: serious > 0 ? 'NEEDS_FIXES' : 'READY',
    issues_summary: tally(rows),
    convergence_signal: signal,
  };
  const parts = {
    'code-reviewer': { head: { phase: 'code-review', ...verdict }, body: { Checks: checks, Issues: rowTable(rows) } },
    'security-reviewer': {
      head: {
        phase: 'security-review',
        status: serious > 0 ? 'VULNERABILITIES_FOUND' : 'SECURE',
        findings_summary: tally(rows),
      },
      body: {
        Checks: result.checked,
        'Contract Enforcement': bullets(result.unenforced ?? []) || 'No gap was found.',
        'Compliance & Privacy': result.compliance,
        Findings: rowTable(rows),
      },
    },
    'test-verifier': {
      head: {
        phase: 'test-verify',
        ...verdict,
        ...(coverageSummary(proof).status === 'FAIL' && { status: 'NEEDS_FIXES' }),
        convergence_signal: { ...signal, ac_gaps: result.gaps?.length },
        ...testHead(proof),
      },
      body: {
        Checks: checks,
        Uncovered: table(
          ['File', 'Lines', 'Reason', 'Route'],
          (result.uncovered ?? []).map(({ file, lines, reason, route }) => [
            file,
            lines,
            reason,
            route === 'none' ? '—' : route,
          ]),
        ),
        'Acceptance Criteria Mapping': table(
          ['AC', 'Tests', 'Gap'],
          (proof?.criteria ?? []).map(({ id, kind, tests }) => [
            id,
            tests.join('; '),
            result.gaps?.find(({ criterion }) => criterion === id)?.missing ?? (kind === 'manual' ? 'manual' : '—'),
          ]),
        ),
        Issues: rowTable(rows),
      },
    },
  }[reviewer];
  const own = settled.filter((row) => 'reviewer' in row && row.reviewer === reviewer);
  const closed = [
    ...(history?.rows ?? [])
      .filter(({ id }) => !own.some((row) => row.id === id))
      .map((row) => ({ ...row, fate: 'Fixed' })),
    ...own.map((row) => ({ ...row, fate: DISPOSITIONS[row.disposition] })),
  ];
  const earlier = {
    'Earlier Findings': table(
      ['ID', 'File:Line', 'Description', 'Impact', 'Mitigation/Fix', 'Outcome'],
      closed.map((row) => [row.id, placeOf(row), row.description, row.impact, row.fix, row.fate]),
    ),
    'Earlier Passes': history?.results
      .map(({ summary, checked }, index) => `**Pass ${index + 1}:** ${summary}\n\n${checked}`)
      .join('\n\n'),
  };
  return renderArtifact({
    ...parts,
    body: { ...parts.body, ...earlier },
    what: result.summary,
    decision: `${parts.head.status}: ${plural(rows.length, 'finding')}`,
    rows,
  });
}
