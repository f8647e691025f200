import { existsSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Conversation } from '../../engine/host.ts';
import { readText } from '../../lib/files.ts';

const projectsIn = ({ folder }: Conversation) => join(folder, 'projects');

export const forgetTranscript = (conversation: Conversation): void =>
  rmSync(projectsIn(conversation), { recursive: true, force: true });

function transcriptIn(conversation: Conversation): string | undefined {
  const projects = projectsIn(conversation);
  if (!existsSync(projects)) return undefined;
  const found = readdirSync(projects, { recursive: true, encoding: 'utf8' }).find((path) =>
    /^[^/]+\/[^/]+\.jsonl$/.test(path),
  );
  return found && join(projects, found);
}

/**
 * The id of the session to resume, if the call continues one that Claude Code has kept. A message that got no reply
 * is cut from the transcript, since it is about to be sent again. Call `answered` at the first reply.
 */
export function openTranscript(conversation: Conversation | undefined): { resume?: string; answered: () => void } {
  const transcript = conversation?.next && transcriptIn(conversation);
  conversation?.onStart(Boolean(transcript));
  if (!transcript) {
    if (conversation) forgetTranscript(conversation);
    return { answered() {} };
  }
  const lengthBefore = `${transcript}.unanswered`;
  const length = Number(readText(lengthBefore) || statSync(transcript).size);
  if (length < statSync(transcript).size) truncateSync(transcript, length);
  writeFileSync(lengthBefore, String(length));
  return { resume: basename(transcript, '.jsonl'), answered: () => rmSync(lengthBefore, { force: true }) };
}

const [POLL_MS, MOST_POLLS] = [50, 40];

/** Claude Code writes its transcript in batches, so ending it at once could lose the last turn. */
export async function untilKept(conversation: Conversation, messageId: string): Promise<void> {
  for (let poll = 0; poll < MOST_POLLS; poll++) {
    const transcript = transcriptIn(conversation);
    if (transcript && readText(transcript)?.includes(messageId)) return;
    await sleep(POLL_MS);
  }
}
