import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { KAIROS } from '../support/project.ts';

/** The plugin's hook on one event, as Claude Code runs it. Gives its answer, if it has one. */
export function runHook({ env }, event) {
  const input = JSON.stringify({
    hook_event_name: 'PreToolUse',
    session_id: 's',
    transcript_path: '/none.jsonl',
    ...event,
  });
  const output = execFileSync(process.execPath, [join(dirname(KAIROS), 'hook.cjs'), 'plugin'], { env, input });
  return output.length > 0 ? JSON.parse(output.toString()) : undefined;
}
