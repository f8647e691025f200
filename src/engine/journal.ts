import { appendFileSync, closeSync, fdatasyncSync, ftruncateSync, openSync, readFileSync } from 'node:fs';
import * as z from 'zod';
import { KairosError, messageOf } from '../lib/errors.ts';
import { JOURNAL_VERSION, type JournalEvent, journalEvent, type NewEvent } from './events.ts';

export interface Journal {
  readonly events: JournalEvent[];
  append(event: NewEvent): JournalEvent;
  close(): void;
}

const compiledEvent = z.compile(journalEvent);

function parseJson(line: string): { type?: string; version?: number } | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function parseLine(path: string, line: string, number: number): JournalEvent {
  const value = parseJson(line);
  if (z.validate(compiledEvent, value)) return value;
  if (value?.type === 'created' && Number(value.version) > JOURNAL_VERSION) {
    throw new KairosError(`${path} was written by a newer Kairos.`, 'Upgrade Kairos to open this run.');
  }
  throw new KairosError(
    `${path}:${number}: the journal is damaged.`,
    `Restore the file, or cut it off before line ${number} to redo the steps from there. The run's branch is intact.`,
  );
}

/** A last line without its newline was torn by a crash, and is dropped. Damage anywhere else is an error. */
export function readJournal(path: string): { events: JournalEvent[]; size: number } {
  const bytes = readFileSync(path);
  const size = bytes.lastIndexOf('\n') + 1;
  const lines = bytes.toString('utf8', 0, size).split('\n').slice(0, -1);
  return { events: lines.map((line, index) => parseLine(path, line, index + 1)), size };
}

export function serialize(event: NewEvent): string {
  return `${JSON.stringify({ ...event, at: new Date().toISOString() })}\n`;
}

/** Events that cost money or a person's time are flushed to disk, so that they survive a power cut. */
const needsFlush = (event: NewEvent) =>
  event.type === 'gate-answered' || event.type === 'done' || (event.type === 'step-done' && event.kind === 'agent');

/** Only for the holder of the run's lock. */
export function openJournal(path: string): Journal {
  let { events, size } = readJournal(path);
  const file = openSync(path, 'a');
  ftruncateSync(file, size);
  return {
    events,
    append(event) {
      const line = serialize(event);
      try {
        appendFileSync(file, line);
        if (needsFlush(event)) fdatasyncSync(file);
      } catch (error) {
        ftruncateSync(file, size);
        throw new KairosError(`Could not write ${path}: ${messageOf(error)}`, 'Free some space, then: kairos resume');
      }
      size += Buffer.byteLength(line);
      // Parsed again, so that a live run sees exactly what a replay will.
      const written: JournalEvent = JSON.parse(line);
      events.push(written);
      return written;
    },
    close: () => closeSync(file),
  };
}
