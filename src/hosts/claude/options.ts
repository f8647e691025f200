import { readFileSync } from 'node:fs';
import {
  type EffortLevel,
  type McpSdkServerConfigWithInstance,
  type Options,
  type SDKUserMessage,
  SYSTEM_PROMPT_DYNAMIC_BOUNDARY,
} from '@anthropic-ai/claude-agent-sdk';
import { leanSchema } from '../json-schema.ts';
import { answerMcp, type McpRequest, TOOL_SERVER } from '../tool-server.ts';
import type { AgentCall, AgentTool, Attachment } from '../types.ts';
import type { Account } from './account.ts';

const LEAN_ENV = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  CLAUDE_CODE_ATTRIBUTION_HEADER: '0',
  CLAUDE_CODE_MAX_RETRIES: '2',
  CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO: '1',
  CLAUDE_CODE_NO_MODEL_FALLBACK: '1',
  CLAUDE_AGENT_SDK_MCP_NO_PREFIX: '1',
  ENABLE_TOOL_SEARCH: 'false',
};

interface Transport {
  onmessage?: (message: McpRequest) => void;
  start(): Promise<void>;
  send(message: object): Promise<void>;
}

function inProcessServer(tools: AgentTool[]): McpSdkServerConfigWithInstance {
  const connect = (transport: Transport) => {
    transport.onmessage = (request) =>
      void answerMcp(tools, request)
        .then((answer) => answer && transport.send(answer))
        // The call may have ended while the tool ran.
        .catch(() => {});
    return transport.start();
  };
  return { type: 'sdk', name: TOOL_SERVER, instance: { connect } as never };
}

export function optionsFor(call: AgentCall, account: Account, scratch: string): Options {
  return {
    cwd: call.cwd,
    model: call.route.model,
    effort: call.route.effort as EffortLevel,
    systemPrompt: [call.system[0], SYSTEM_PROMPT_DYNAMIC_BOUNDARY, call.system[1]],
    tools: ['Read', 'Grep', 'Glob', ...(call.mayWrite ? ['Edit', 'Write'] : [])],
    mcpServers: call.tools.length > 0 ? { [TOOL_SERVER]: inProcessServer(call.tools) } : {},
    outputFormat: { type: 'json_schema', schema: leanSchema(call.result) },
    // The hooks decide. The host then asks again about files that it deems sensitive, such as `.vscode/`.
    permissionMode: 'default',
    canUseTool: async (_tool, updatedInput) => ({ behavior: 'allow', updatedInput }),
    settingSources: [],
    strictMcpConfig: true,
    verbatimPrompts: true,
    persistSession: false,
    includePartialMessages: true,
    title: call.role,
    settings: { includeGitInstructions: false },
    settingsDelivery: 'initialize',
    env: { ...account.env, ...LEAN_ENV, CLAUDE_CONFIG_DIR: scratch, CLAUDE_CODE_TMPDIR: scratch },
  };
}

function attachmentBlock({ name, mediaType, path }: Attachment) {
  const bytes = readFileSync(path);
  const source = { type: 'base64', media_type: mediaType, data: bytes.toString('base64') };
  if (mediaType.startsWith('image/')) return { type: 'image', source };
  if (mediaType === 'application/pdf') return { type: 'document', title: name, source };
  return { type: 'document', title: name, source: { type: 'text', media_type: 'text/plain', data: bytes.toString() } };
}

export function promptFor({ brief, attachments, cwd }: AgentCall): SDKUserMessage {
  const content = [
    ...attachments.map(attachmentBlock),
    { type: 'text', text: brief },
    { type: 'text', text: `Your working folder is ${cwd}` },
  ];
  return { type: 'user', parent_tool_use_id: null, message: { role: 'user', content: content as never } };
}
