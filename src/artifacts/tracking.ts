import { restoreArtifacts, writeArtifact } from '../engine/artifact-files.ts';
import type { JournalEvent } from '../engine/events.ts';
import { phaseOf } from '../engine/flow.ts';
import { lastResult } from '../engine/record.ts';
import { DISPOSITIONS, type Row } from '../engine/rows.ts';
import type { Listener, Session } from '../engine/session.ts';
import type { RunSummary } from '../engine/summary.ts';
import { formatCost, oneLine } from '../lib/format.ts';
import { bullets, frontmatter, sections, table } from '../lib/markdown.ts';
import { emptyLedger, ledgerFiles, openOnes } from './ledger.ts';
import type { Report } from './report.ts';
import { callsIn, type CallUsage, usageFile } from './usage.ts';

function logRows(events: readonly JournalEvent[]): string[][] {
  const rowsAt = new Map<string, Row[]>();
  return events
    .filter(({ type }) => type !== 'usage')
    .flatMap((event) => {
      const date = event.at.slice(0, 16).replace('T', ' ');
      if (event.type === 'gate-opened') rowsAt.set(event.step, event.gate.rows ?? []);
      if (event.type === 'told') return [[date, '', '', 'tell', event.text]];
      if (event.type === 'rewound') return [[date, '', '', 'back', event.reason]];
      if (event.type === 'paused' && event.state !== 'waiting') return [[date, '', event.state, '', event.error ?? '']];
      if (event.type === 'done') return [[date, '', event.outcome.result, '', '']];
      if (event.type !== 'gate-answered') return [];
      const { choice, by, via, text, option, dispositions = {}, edits } = event.answer;
      const departures = (rowsAt.get(event.step) ?? []).flatMap(({ id, recommended }) => {
        const chosen = dispositions[id] ?? recommended;
        return chosen === recommended ? [] : `off-recommendation: ${id} ${DISPOSITIONS[chosen]}`;
      });
      const notes = [text, option, ...departures, ...Object.keys(edits).map((name) => `edited ${name}`)];
      return [[date, event.gate, `${by} (${via})`, choice, notes.filter(Boolean).join('; ')]];
    });
}

function trackingFile(run: RunSummary, report: Report, events: readonly JournalEvent[], calls: CallUsage[]): string {
  const ledger = report.ledger ?? emptyLedger();
  const questions = openOnes(ledger.questions);
  const constraints = openOnes(ledger.constraints);
  const ids = (entries: { id: string }[]) => entries.map(({ id }) => id).join(', ') || 'none';
  const listed = (entries: { id: string; text: string }[]) => bullets(entries.map(({ id, text }) => `${id}: ${text}`));
  const [gate] = run.gates;
  const closing = run.outcome && {
    'Files Changed': bullets(report.changedFiles ?? []),
    'Run Summary': bullets(run.outcome.lines),
    'Open Questions': listed(questions),
    'Open Constraints': listed(constraints),
    'Accepted Risks': bullets(ledger.acceptedRisks),
  };
  return `# ${oneLine(run.title)}\n\n${sections({
    Status: bullets([
      `**Run:** ${run.id}, ${gate ? 'waiting' : run.state}, ${formatCost(run)}`,
      `**Now/Next:** ${gate ? `${gate.title} / ${gate.next ?? 'your answer'}` : (run.outcome?.result ?? run.state)}`,
      `**Blocking:** ${run.error ?? ids(constraints.filter(({ text }) => questions.some((question) => question.text === text)))}`,
      `**Open questions:** ${ids(questions)}`,
      `**Open constraints:** ${ids(constraints)}`,
      `**Settings:** effort ${report.effort ?? 'not set'}, budget $${run.budgetUsd}`,
    ]),
    'Issue Alignment': table(
      ['AC', 'Status', 'Where'],
      (report.criteria ?? []).map((c) => [`${c.id} ${c.text}`, c.status, c.where]),
    ),
    Pipeline: report.pipeline && bullets(report.pipeline),
    Log: table(['date', 'phase', 'verdict', 'choice', 'note'], logRows(events)),
    Phases: table(
      ['Phase', 'Agent', 'Model', 'Cost'],
      calls.map((call) => [phaseOf(call.step), call.role, call.model, formatCost(call)]),
    ),
    ...closing,
  })}`;
}

const RUN_STATUS: Partial<Record<RunSummary['state'], string>> = { done: 'complete', stopped: 'stopped' };

function runFile(run: RunSummary, report: Report): string {
  const head = frontmatter({
    ...report.settings,
    started: run.createdAt,
    run_status: RUN_STATUS[run.state] ?? 'in_progress',
    gate_pending: run.gates[0]?.artifacts?.[0] ?? run.gates[0]?.id ?? '-',
  });
  return `${head}Written from the run's journal, for people and tools to read. Editing it changes nothing.\n`;
}

function writeTracking(session: Session): void {
  const { repo, record, events } = session;
  const report = lastResult<Report>(record, ['report']) ?? {};
  const run = session.summary();
  const calls = callsIn(events);
  const files = {
    '_tracking.md': trackingFile(run, report, events, calls),
    '_usage.md': usageFile(calls),
    'ledger/run.md': runFile(run, report),
    ...(report.ledger && ledgerFiles(report.ledger)),
    ...(report.loops?.length && {
      'ledger/loops.md': `## Loop History — Review ↔ Implementer\n\n${bullets(report.loops)}\n`,
    }),
  };
  for (const [name, text] of Object.entries(files)) writeArtifact(repo, record.id, name, text);
}

/** Updates the run's folder from its journal whenever a person may be about to read it. */
export const followRun: Listener = (event, session) => {
  if (event.type === 'resumed') restoreArtifacts(session.repo, session.record.id);
  const decided = event.type === 'gate-answered' && event.answer.by !== 'rule';
  const asAtTheGate =
    event.type === 'paused' && event.state === 'waiting' && session.events.at(-2)?.type === 'gate-opened';
  if (asAtTheGate) return;
  if (decided || ['gate-opened', 'paused', 'done'].includes(event.type)) writeTracking(session);
};
