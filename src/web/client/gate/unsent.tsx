import type { OpenGate } from '../../../engine/gate.ts';
import type { RunSummary } from '../../../engine/summary.ts';
import { Button } from '../parts/basics.tsx';
import { changeDraft, unsentWords, useDrafts } from './draft.ts';

/** Words that were typed at a gate and not sent, for copying. Those that `gate` shows in its own fields are left out. */
export function Unsent({ run, gate }: { run: RunSummary; gate?: OpenGate }) {
  const drafts = Object.entries(useDrafts(run));
  return drafts.map(([id, draft]) => {
    const open = gate?.id === id ? gate : undefined;
    const words = unsentWords(draft, open);
    return (
      words && (
        <div key={id} class="notice neutral unsent" role="group" aria-label="Not sent">
          <p class="headline">
            <b>What you wrote at the {id} gate was not sent</b>
            {!open && (
              <Button look="link" onPress={() => changeDraft(run.id, id)}>
                Discard
              </Button>
            )}
          </p>
          <pre>{words}</pre>
        </div>
      )
    );
  });
}
