import { UsageError } from '../../lib/errors.ts';
import { suggest } from '../../lib/nearest.ts';
import { asBase64, asText, isImage } from '../attachments.ts';
import type { HostSession } from '../session.ts';
import type { Toolbox } from '../tools/toolbox.ts';
import { instructionsFor } from '../tools/agent-tools.ts';
import type { AgentCall } from '../../engine/host.ts';

/** Settings that are turned off: Codex's own tools, and whatever it would fetch, start or add to the prompt. */
const SWITCHED_OFF = [
  ...`shell_tool unified_exec shell_snapshot view_image image_generation browser_use computer_use sleep_tool tool_suggest
    multi_agent goals memories hooks apps plugins remote_plugin pets daemon_auto_start daemon_updates
    unbounded_connection_retries`
    .split(/\s+/)
    .map((name) => `features.${name}`),
  'agents.enabled',
  'skills.include_instructions',
  'skills.bundled.enabled',
  'include_permissions_instructions',
  'include_environment_context',
  'tools.experimental_request_user_input.enabled',
];

export const LEAN_ARGUMENTS = [...SWITCHED_OFF.map((key) => `${key}=false`), 'notify=[]'].flatMap((setting) => [
  '-c',
  setting,
]);

function serverSwitches(configured: string[], wanted: string[]) {
  const unknown = wanted.find((name) => !configured.includes(name));
  if (unknown) {
    throw new UsageError(
      `Codex has no MCP server "${unknown}". ${suggest(unknown, ['web', ...configured])}`,
      `Add it: codex mcp add ${unknown} …`,
    );
  }
  const on = { enabled: true, required: true, default_tools_approval_mode: 'approve' };
  return Object.fromEntries(configured.map((name) => [name, wanted.includes(name) ? on : { enabled: false }]));
}

export function threadFor(call: AgentCall, { scratch: cwd, extras }: HostSession, toolbox: Toolbox, servers: string[]) {
  return {
    model: call.route.model,
    cwd,
    sandbox: 'read-only',
    approvalPolicy: 'never',
    ephemeral: true,
    environments: [],
    experimentalRawEvents: true,
    baseInstructions: instructionsFor(call),
    dynamicTools: toolbox.definitions.map((definition) => ({ type: 'function', ...definition })),
    config: { web_search: extras.web ? 'live' : 'disabled', mcp_servers: serverSwitches(servers, extras.servers) },
  };
}

export const textInput = (text: string) => ({ type: 'text', text, text_elements: [] });

export function inputFor({ brief, attachments }: AgentCall): object[] {
  const attached = attachments.map((file) =>
    isImage(file) ? { type: 'image', url: `data:${file.mediaType};base64,${asBase64(file)}` } : textInput(asText(file)),
  );
  return [textInput(brief), ...attached];
}
