import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import type { HookCallback, HookJSONOutput, Options } from '@anthropic-ai/claude-agent-sdk';
import { pathWithin, refusal } from '../confinement.ts';
import { corrections, resultChecker } from '../steering.ts';
import type { Activity, AgentCall } from '../../engine/host.ts';

type Input = Record<string, unknown>;

const FILE_TOOLS: Record<string, 'read' | 'write'> = {
  Read: 'read',
  Grep: 'read',
  Glob: 'read',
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

function guardFile(call: AgentCall, scratch: string, tool: string, access: 'read' | 'write', input: Input) {
  const field = tool === 'Grep' || tool === 'Glob' ? 'path' : 'file_path';
  const path = resolve(call.cwd, textOf(input[field]));
  // The host puts output that is too long for a reply in its own folder.
  if (
    access === 'read' &&
    [scratch, call.conversation?.folder].some(
      (folder) => folder && pathWithin(folder, path)?.includes('/tool-results/'),
    )
  )
    return decide(undefined);
  const pattern = textOf(input.pattern);
  if (tool === 'Glob' && (isAbsolute(pattern) || pattern.includes('..'))) {
    return decide('Give a pattern that is relative to your working folder and stays inside it.');
  }
  const refused = refusal(call, access, path);
  const kind: Activity['kind'] = access === 'read' ? 'reads' : 'edits';
  if (!refused) call.onActivity({ kind, text: pattern || (pathWithin(call.cwd, path) ?? path) });
  // The host gets the resolved path that was checked, so it can't interpret `~` or `..` differently.
  return decide(refused, { ...input, [field]: path });
}

/** A search of a folder may reach files in it that the role may not read. Each line of output starts with a path. */
function withoutRefusedFiles(call: AgentCall, found: Input): Input {
  const isRefused = (path: string) => existsSync(resolve(call.cwd, path)) && refusal(call, 'read', path) !== undefined;
  const mayShow = (line: string) =>
    ![...line.slice(0, 300).matchAll(/[:-]|$/g)].some(({ index }) => index > 0 && isRefused(line.slice(0, index)));
  const filenames = (found.filenames as string[]).filter((path) => !isRefused(path));
  const content = textOf(found.content).split('\n').filter(mayShow).join('\n');
  return { ...found, filenames, ...(found.content ? { content } : {}) };
}

/** Every hook fails closed: where one throws, the tool does not run. */
export function hooksFor(call: AgentCall, scratch: string, mayContinue: () => Promise<boolean>): Options['hooks'] {
  const problemWith = resultChecker(call);
  const hook: HookCallback = async (event) => {
    if (event.hook_event_name === 'PreToolUse') {
      const { tool_name: tool, tool_input: input } = event;
      if (tool === 'StructuredOutput') return decide(problemWith(input));
      const access = FILE_TOOLS[tool];
      return access ? guardFile(call, scratch, tool, access, input as Input) : decide(undefined);
    }
    if (event.hook_event_name === 'PostToolUse') {
      const updatedToolOutput = withoutRefusedFiles(call, event.tool_response as Input);
      return { hookSpecificOutput: { hookEventName: 'PostToolUse', updatedToolOutput } };
    }
    if (!(await mayContinue())) return { continue: false };
    if (event.hook_event_name !== 'PostToolBatch') return {};
    return { hookSpecificOutput: { hookEventName: 'PostToolBatch', additionalContext: corrections(call) } };
  };
  return {
    PreToolUse: [{ onFailure: 'block', hooks: [hook] }],
    PostToolUse: [{ matcher: 'Grep|Glob', onFailure: 'block', hooks: [hook] }],
    PostToolBatch: [{ hooks: [hook] }],
    Stop: [{ hooks: [hook] }],
  };
}
