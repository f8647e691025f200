import { hash } from 'node:crypto';
import { messageOf } from '../../../lib/errors.ts';
import { faultIn } from '../../../hosts/json-file.ts';
import { normalized, parseAdr, wording } from '../rules/adr.ts';
import { type Chain, type Signal, worstOf } from '../rules/chain.ts';
import { type Documents, itemsOf, type RecordedAdr, withJoinedPlan } from '../rules/documents.ts';
import { type FormatName, parseFormat } from '../rules/formats.ts';
import { approvalPath, CATALOGUE_SUFFIX, FILES, isAdrPath, OLD_PLAN_FILES, trackPath } from '../rules/layout.ts';
import { filesNamedIn, signalsOf } from '../rules/signals.ts';
import type { Files } from './files.ts';

export const sha256 = (text: string): string => hash('sha256', text);

export interface Reading {
  documents: Documents;
  signals: Signal[];
  /** By task, the hash of what it would now be built from. */
  bases: Record<string, string>;
  /** For each verdict that 0.1.0 recorded on a test's text, the hash under which it would be recorded now. */
  renewed?: Record<string, string>;
}

/** A file that is there and can't be read is added to `unreadable`. */
function parse<Name extends FormatName>(
  format: Name,
  file: string,
  texts: Map<string, string>,
  unreadable: Documents['unreadable'],
) {
  const text = texts.get(file);
  if (text === undefined) return undefined;
  try {
    return parseFormat(format, JSON.parse(text));
  } catch (error) {
    const { line, problem } = error instanceof SyntaxError ? faultIn(text) : { problem: messageOf(error) };
    unreadable.push({ file, problem: line ? `line ${line}: ${problem}` : problem });
    return undefined;
  }
}

export async function readAdr(
  files: Files,
  file: string,
  unreadable: Documents['unreadable'] = [],
): Promise<RecordedAdr> {
  const texts = await files.read([file, approvalPath(file)]);
  const [text, approval] = [texts.get(file), parse('approval', approvalPath(file), texts, unreadable)];
  if (approval && approval.text === undefined) {
    const isApproved = (version: string) => sha256(wording(version)) === approval.sha256;
    const approved = text !== undefined && isApproved(text) ? text : await files.earlier(file, isApproved);
    approval.text = approved && normalized(approved);
  }
  if (text === undefined) return { decisions: [], problem: 'there is no such file', approval };
  return { ...parseAdr(text), text: normalized(text), approval };
}

async function readDocuments(files: Files, id: string): Promise<Documents> {
  const unreadable: Documents['unreadable'] = [];
  const layers = files.list(trackPath(id)).filter((name) => name.endsWith(CATALOGUE_SUFFIX));
  const names = { ...FILES, ...OLD_PLAN_FILES };
  const texts = await files.read([...Object.values(names), ...layers].map((name) => trackPath(id, name)));
  const catalogues = layers.flatMap((name) => parse('catalogue', trackPath(id, name), texts, unreadable) ?? []);
  const documents: Documents = { id, catalogues, adrs: {}, unreadable };
  for (const [format, name] of Object.entries(names))
    Object.assign(documents, { [format]: parse(format as keyof typeof names, trackPath(id, name), texts, unreadable) });

  const cited = itemsOf(documents).flatMap(({ adr_refs }) => adr_refs.map(({ file }) => file));
  for (const file of [...new Set([documents.about?.adr ?? '', ...cited])].filter(isAdrPath))
    documents.adrs[file] = await readAdr(files, file, unreadable);
  return withJoinedPlan(documents);
}

/** A track's files and its signals. It calls no model and runs nothing. */
export async function readTrack(files: Files, id: string): Promise<Reading> {
  const documents = await readDocuments(files, id);
  return { documents, ...signalsOf(documents, await files.read(filesNamedIn(documents)), sha256) };
}

/** The chain as screens show it, without the judges' evidence. */
export function chainOf({ documents: { id, about, spec }, signals }: Reading): Chain {
  return {
    track: id,
    title: spec?.title ?? about?.title ?? id,
    color: worstOf(signals),
    signals: signals.map((signal) => (signal.case ? { ...signal, case: undefined } : signal)),
  };
}

/** The chain, with what has changed in each ADR since its approval. */
export async function readChain(files: Files, id: string): Promise<Chain & { changes: Record<string, string> }> {
  const reading = await readTrack(files, id);
  const changes: Record<string, string> = {};
  for (const [file, { text, approval }] of Object.entries(reading.documents.adrs))
    if (text && approval?.text && wording(text) !== wording(approval.text))
      changes[file] = (await import('../rules/change.ts')).describeChange(approval.text, text);
  return { ...chainOf(reading), changes };
}
