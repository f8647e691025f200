import {
  type EffortLevel,
  type McpSdkServerConfigWithInstance,
  type Options,
  type SDKUserMessage,
  SYSTEM_PROMPT_DYNAMIC_BOUNDARY,
} from '@anthropic-ai/claude-agent-sdk';
import { asBase64, asText, isImage, PDF } from '../attachments.ts';
import { leanSchema } from '../json-schema.ts';
import type { HostSession } from '../session.ts';
import { answerMcp, type McpRequest, TOOL_SERVER } from '../tools/mcp.ts';
import { toolboxOf } from '../tools/toolbox.ts';
import type { AgentCall, AgentTool, Attachment } from '../../engine/host.ts';
import type { Account } from './account.ts';
import { searchTools } from './search.ts';
import { userServers } from './servers.ts';

const LEAN_ENV = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  // The host would quote changes to any file that the agent has read, past the check that refuses private files.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
  CLAUDE_CODE_ATTRIBUTION_HEADER: '0',
  CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO: '1',
  CLAUDE_CODE_NO_MODEL_FALLBACK: '1',
  CLAUDE_AGENT_SDK_MCP_NO_PREFIX: '1',
  ENABLE_TOOL_SEARCH: 'false',
};

/** In this mode the host tells of every retry with the delay that the provider asked for, and never gives up itself. */
const REPORTING_RETRIES = { CLAUDE_CODE_RETRY_WATCHDOG: '1', CLAUDE_CODE_RETRY_WATCHDOG_MAX_WAIT_MS: '86400000' };
/** The host gives an error's text only when it gives up. */
const NO_RETRIES = { CLAUDE_CODE_MAX_RETRIES: '0' };

interface Transport {
  onmessage?: (message: McpRequest) => void;
  start(): Promise<void>;
  send(message: object): Promise<void>;
}

function inProcessServer(tools: AgentTool[]): McpSdkServerConfigWithInstance {
  const toolbox = toolboxOf(tools);
  const connect = (transport: Transport) => {
    transport.onmessage = (request) =>
      void answerMcp(toolbox, request)
        .then((answer) => answer && transport.send(answer))
        // The call may have ended while the tool ran.
        .catch(() => {});
    return transport.start();
  };
  return { type: 'sdk', name: TOOL_SERVER, instance: { connect } as never };
}

export function optionsFor(
  call: AgentCall,
  { scratch, tools, extras }: HostSession,
  account: Account,
  { resume, retries }: { resume?: string; retries: boolean },
): Options {
  const [common, contract] = (resume && call.conversation?.next?.system) || call.system;
  return {
    cwd: call.cwd,
    model: call.route.model,
    effort: call.route.effort as EffortLevel,
    systemPrompt: contract ? [common, SYSTEM_PROMPT_DYNAMIC_BOUNDARY, contract] : [common],
    tools: ['Read', ...(call.mayWrite ? ['Edit', 'Write'] : []), ...(extras.web ? ['WebSearch', 'WebFetch'] : [])],
    mcpServers: { ...userServers(extras.servers), [TOOL_SERVER]: inProcessServer([...searchTools(call), ...tools]) },
    mcpServersDelivery: 'initialize',
    outputFormat: { type: 'json_schema', schema: call.resultToolSchema ?? leanSchema(call.result) },
    // The hooks decide. The host then asks again about files that it deems sensitive, such as `.vscode/`.
    permissionMode: 'default',
    canUseTool: async (_tool, updatedInput) => ({ behavior: 'allow', updatedInput }),
    settingSources: [],
    strictMcpConfig: true,
    verbatimPrompts: true,
    persistSession: call.conversation !== undefined,
    resume,
    includePartialMessages: true,
    title: call.role,
    settings: { ...account.settings, includeGitInstructions: false, idleCompaction: false },
    settingsDelivery: 'initialize',
    env: {
      ...account.env,
      ...LEAN_ENV,
      ...(retries ? REPORTING_RETRIES : NO_RETRIES),
      CLAUDE_CONFIG_DIR: call.conversation?.folder ?? scratch,
      CLAUDE_CODE_TMPDIR: scratch,
    },
  };
}

function attachmentBlock(attachment: Attachment) {
  const { name: title, mediaType: media_type } = attachment;
  if (!isImage(attachment) && media_type !== PDF) return { type: 'text', text: asText(attachment) };
  const source = { type: 'base64', media_type, data: asBase64(attachment) };
  return media_type === PDF ? { type: 'document', title, source } : { type: 'image', source };
}

const ONE_REPLY =
  'Each reply is paid for, so when you write files, put your last edits, the command that checks them and your result in one. The result comes back to you if an edit or the command fails.';

export function messageFor(call: AgentCall, continues: boolean): SDKUserMessage {
  const { brief, sharedLength = 0, attachments, cwd, conversation } = call;
  const text = (text: string) => ({ type: 'text', text });
  const shared =
    sharedLength > 0 ? [{ ...text(brief.slice(0, sharedLength)), cache_control: { type: 'ephemeral' } }] : [];
  const folder = text(
    `Your working folder is ${cwd}. Every tool takes paths relative to it, whatever its description says.${call.mayWrite ? ` ${ONE_REPLY}` : ''}`,
  );
  const content =
    continues && conversation?.next
      ? [text(conversation.next.brief), ...conversation.next.attachments.map(attachmentBlock)]
      : [...shared, text(brief.slice(sharedLength)), folder, ...attachments.map(attachmentBlock)];
  return { type: 'user', parent_tool_use_id: null, message: { role: 'user', content } } as SDKUserMessage;
}
