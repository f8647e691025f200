import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type {
  AgentCapabilities,
  ClientContext,
  NewSessionRequest,
  NewSessionResponse,
} from '@agentclientprotocol/sdk/unstable';
import type { AgentCall } from '../../engine/host.ts';
import { readText } from '../../lib/files.ts';

/** Follows the provider's name, in the name of the file that holds a session's id. */
export const SESSION_FILE = '.acp-session';

/** Opens the conversation's session again where the agent can do that and still has it, and otherwise a new one. */
export async function openSession(
  connection: ClientContext,
  can: AgentCapabilities | undefined,
  place: NewSessionRequest & Required<Pick<NewSessionRequest, 'mcpServers'>>,
  { conversation, route }: Pick<AgentCall, 'conversation' | 'route'>,
): Promise<NewSessionResponse & { continues: boolean }> {
  const file = conversation && join(conversation.folder, `${route.provider}${SESSION_FILE}`);
  const sessionId = file && conversation.next && readText(file);
  const method = can?.sessionCapabilities?.resume ? 'session/resume' : can?.loadSession && 'session/load';
  const reopened =
    sessionId &&
    method &&
    (await connection.request(method, { ...place, sessionId }).then(
      (loaded) => ({ ...loaded, sessionId }),
      () => undefined,
    ));
  conversation?.onStart(Boolean(reopened));
  if (reopened) return { ...reopened, continues: true };
  const opened = await connection.request('session/new', place);
  if (file) writeFileSync(file, opened.sessionId);
  return { ...opened, continues: false };
}
