import { json } from 'node:stream/consumers';
import { answerCheckHook, type HookInput } from '../../app/stop-hook.ts';
import type { Output } from '../../app/text/output.ts';
import { messageOf } from '../../lib/errors.ts';
import { findRepo } from '../../workspace/repo.ts';

/** Always exits 0, since Claude Code takes exit code 2 as an order to go on, which an error would repeat for ever. */
export async function checkHook(): Promise<Output> {
  // A run's own agents are checked by the engine.
  const repo = process.env.KAIROS_AGENT ? undefined : await findRepo().catch(() => undefined);
  const answer =
    repo &&
    (await json(process.stdin)
      .then((input) => answerCheckHook(repo, input as HookInput))
      .catch((error) => ({ systemMessage: `kairos check could not run: ${messageOf(error)}` })));
  return { json: answer ?? {}, text: answer && JSON.stringify(answer) };
}
