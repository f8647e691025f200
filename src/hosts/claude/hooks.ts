import { resolve } from 'node:path';
import type { HookCallback, HookJSONOutput, Options } from '@anthropic-ai/claude-agent-sdk';
import { pathWithin, refusal } from '../confinement.ts';
import { corrections, resultChecker } from '../steering.ts';
import type { Activity, AgentCall } from '../../engine/host.ts';
import type { ToolUses } from './tool-uses.ts';

type Input = Record<string, unknown>;

const FILE_TOOLS: Record<string, 'read' | 'write'> = {
  Read: 'read',
  Edit: 'write',
  Write: 'write',
};

const textOf = (value: unknown) => (typeof value === 'string' ? value : '');

function decide(reason: string | undefined, updatedInput?: Input): HookJSONOutput {
  const permissionDecision = reason ? 'deny' : 'allow';
  return {
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision,
      permissionDecisionReason: reason,
      updatedInput,
    },
  };
}

function guardFile(call: AgentCall, scratch: string, access: 'read' | 'write', input: Input) {
  const path = resolve(call.cwd, textOf(input.file_path));
  // The host puts output that is too long for a reply in its own folder.
  if (
    access === 'read' &&
    [scratch, call.conversation?.folder].some(
      (folder) => folder && pathWithin(folder, path)?.includes('/tool-results/'),
    )
  )
    return decide(undefined);
  const refused = refusal(call, access, path);
  const kind: Activity['kind'] = access === 'read' ? 'reads' : 'edits';
  if (!refused) call.onActivity({ kind, text: pathWithin(call.cwd, path) ?? path });
  // The host gets the resolved path that was checked, so it can't interpret `~` or `..` differently.
  return decide(refused, { ...input, file_path: path });
}

/** Every hook fails closed: where one throws, the tool does not run. */
export function hooksFor(
  call: AgentCall,
  scratch: string,
  uses: ToolUses,
  mayContinue: () => Promise<boolean>,
): Options['hooks'] {
  const problemWith = resultChecker(call);
  const hook: HookCallback = async (event) => {
    if (event.hook_event_name === 'PreToolUse') {
      const { tool_name: tool, tool_input: input } = event;
      if (tool === 'StructuredOutput') return decide((await uses.objectionToResult()) ?? problemWith(input));
      const access = FILE_TOOLS[tool];
      if (!access) return decide(undefined);
      return guardFile(call, scratch, access, await uses.asWritten(event.tool_use_id, input as Input));
    }
    if (event.hook_event_name === 'PostToolUse') {
      uses.noteSuccess(event.tool_use_id);
      return {};
    }
    uses.endReply();
    if (!(await mayContinue())) return { continue: false };
    if (event.hook_event_name !== 'PostToolBatch') return {};
    return { hookSpecificOutput: { hookEventName: 'PostToolBatch', additionalContext: corrections(call) } };
  };
  return {
    PreToolUse: [{ onFailure: 'block', hooks: [hook] }],
    PostToolUse: [{ matcher: 'Edit|Write', hooks: [hook] }],
    PostToolBatch: [{ hooks: [hook] }],
    Stop: [{ hooks: [hook] }],
  };
}
