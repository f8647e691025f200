import { hash } from 'node:crypto';
import { markdownOf } from '../../app/document/markup.ts';
import { type Artifact, parseArtifact } from '../../app/document/read.ts';
import { dispositionsIn } from '../../artifacts/artifact.ts';
import { readArtifact } from '../../engine/artifact-files.ts';
import type { JournalEvent } from '../../engine/events.ts';
import type { OpenGate, Reply } from '../../engine/gate.ts';
import { openInbox } from '../../engine/inbox.ts';
import { foldEvents, lastResult } from '../../engine/record.ts';
import type { Disposition } from '../../engine/rows.ts';
import type { Store } from '../../engine/store.ts';
import type { RunSummary } from '../../engine/summary.ts';
import type { Repo } from '../../lib/repo.ts';
import { describeFinding } from '../../proof/describe.ts';
import type { Finding, Proof } from '../../proof/types.ts';
import { hasChain } from './run.ts';

export interface Showing {
  gate: OpenGate;
  /** Changes with anything that the page shows. The key alone stays the same when a person edits an artifact. */
  version: string;
  artifacts: (Artifact & { edited: boolean })[];
  /** What the person has typed into the artifacts' tables. */
  dispositions: Record<string, Disposition>;
  /** The proof's findings that the gate names. */
  findings: Finding[];
  hasChain: boolean;
  /** The gate's excerpts of a document. */
  details: Artifact['sections'];
  /** The commit that an earlier gate showed, if the code has changed since. */
  shownBefore?: string;
}

export interface GateView {
  run: RunSummary;
  /** Undefined once the gate is no longer open. */
  showing?: Showing;
  answer?: Reply;
}

export function showingOf(repo: Repo, run: RunSummary, key: string) {
  const gate = run.gates.find((open) => open.key === key);
  if (!gate) return undefined;
  const files = (gate.artifacts ?? []).map((name) => ({ name, ...readArtifact(repo, run.id, name) }));
  // A resumed run opens the same gate again, at a later time.
  return { gate, files, version: hash('sha256', JSON.stringify([{ ...gate, openedAt: '' }, files])) };
}

function answerIn(events: JournalEvent[], key: string): Reply | undefined {
  const at = events.findLastIndex((event) => event.type === 'gate-opened' && event.key === key);
  const opened = events[at];
  const answers = events.slice(at).filter((event) => event.type === 'gate-answered');
  return answers.find(({ step }) => opened?.type === 'gate-opened' && step === opened.step)?.answer;
}

export async function gateView(repo: Repo, store: Store, run: RunSummary, key: string): Promise<GateView> {
  const events = await store.events(run.id);
  const showing = showingOf(repo, run, key);
  // An answer is in the inbox before it is in the journal.
  if (!showing) return { run, answer: openInbox(repo, run.id).replyTo(key) ?? answerIn(events, key) };
  const { gate, files, version } = showing;
  const findings = lastResult<Proof>(foldEvents(run.id, events), ['prove'])?.findings ?? [];
  const shown = events.flatMap((event) => (event.type === 'gate-opened' && event.gate.diff) || []);
  const edits = files.flatMap(({ text, edited }) => (edited ? text : []));
  return {
    run,
    answer: openInbox(repo, run.id).replyTo(key),
    showing: {
      gate,
      version,
      hasChain: hasChain(run),
      details: (gate.details ?? []).map(({ title, text }) => ({ title, body: markdownOf(text) })),
      shownBefore: gate.since?.from ?? shown.findLast(({ tree }) => tree !== gate.diff?.tree)?.to,
      artifacts: files.map(({ name, text, edited }) => ({ ...parseArtifact(name, text), edited })),
      dispositions: dispositionsIn(edits.join('\n'), gate.rows ?? []),
      findings: findings.filter((finding) => gate.attention?.includes(describeFinding(finding))),
    },
  };
}
