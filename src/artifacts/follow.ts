import { lastResult } from '../engine/record.ts';
import type { Listener, Session } from '../engine/session.ts';
import { ledgerFiles } from './ledger.ts';
import { bullets } from '../lib/markdown.ts';
import type { Report } from './report.ts';
import { restoreArtifacts, writeArtifact } from '../engine/artifact-files.ts';
import { runFile, trackingFile } from './tracking.ts';
import { callsIn, usageFile } from './usage.ts';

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
