import type { ComponentChildren } from 'preact';
import type { Choice, OpenGate } from '../../../engine/gate.ts';
import type { RunSummary } from '../../../engine/summary.ts';
import { formatCost, formatDollars, oneLine, plural } from '../../../lib/format.ts';
import { call, useAction } from '../api.ts';
import { type Commenting, placeOfComment } from '../diff/notes.ts';
import { Button, Problem } from '../parts/basics.tsx';
import { Icon } from '../parts/icon.tsx';
import { goTo, hrefOf, runPath } from '../route.ts';
import { type ChangeDraft, changeRequestOf, type Draft, writtenComments } from './draft.ts';

const LONGEST_NAME = 40;

interface Props {
  run: RunSummary;
  gate: OpenGate;
  draft: Draft;
  change: ChangeDraft;
  answer(this: void, choice: Choice): Promise<void>;
  onComment: Commenting;
  closed: ComponentChildren;
  /** What stands above the choices. */
  children: ComponentChildren;
}

/** A gate about a problem has nothing to approve, so its button is named after what it does: "Check again". */
function approvalName({ choices, needsReason, artifacts, options, checks = [] }: OpenGate): string {
  if (needsReason) return 'Waive and approve';
  const isAboutWork = (artifacts?.length || options) && checks.every(({ passed }) => passed);
  const [effect = ''] = choices.approve?.split(/[,;:] /) ?? [];
  return isAboutWork || effect.length > LONGEST_NAME ? 'Approve' : effect.replace(/^./, (first) => first.toUpperCase());
}

function Choices({ run, gate, draft, change, answer, onComment }: Props) {
  const { choices, needsReason } = gate;
  const isCap = gate.aboveUsd !== undefined;
  const { isBusy, error, perform } = useAction();
  const comments = writtenComments(draft);
  const wantsChanges = Boolean(choices.changes && changeRequestOf(draft));
  const button = (choice: Choice, name: string, look: string) => (
    <Button
      look={`button ${look}`}
      isBusy={isBusy}
      describedBy={`effect-${choice}`}
      onPress={() => perform(() => answer(choice))}
    >
      {name}
    </Button>
  );
  const effect = (choice: Choice) => (
    <small id={`effect-${choice}`} class="sentence">
      {choices[choice]}.{choice !== 'changes' && wantsChanges && ' Your change request is not sent.'}
    </small>
  );
  const stop = () => call(runPath(run.id, 'stop'), {}).then(() => goTo(hrefOf(run.id)));

  return (
    <>
      <Problem error={error} />
      {choices.approve && (
        <div class="way">
          {needsReason && (
            <label class="field">
              Why is this acceptable?
              <textarea
                rows={2}
                value={draft.reason}
                onInput={({ currentTarget }) => change({ reason: currentTarget.value })}
              />
            </label>
          )}
          {button('approve', approvalName(gate), wantsChanges || needsReason ? '' : 'primary')}
          {effect('approve')}
          {run.worktree && Boolean(gate.diff ?? gate.attention?.length) && (
            <details open={!gate.diff || needsReason || gate.checks?.some(({ passed }) => !passed)}>
              <summary>
                <small>Change the code yourself</small>
              </summary>
              <small>
                Edit it in <code class="command">{run.worktree}</code>
              </small>
            </details>
          )}
        </div>
      )}
      {choices.changes && (
        <div class="way">
          <label class="field">
            {isCap ? 'Another cap, in dollars' : 'Changes'}
            <textarea
              rows={2}
              placeholder={isCap ? undefined : 'What should change?'}
              value={draft.text}
              onInput={({ currentTarget }) => change({ text: currentTarget.value })}
            />
          </label>
          {comments.length > 0 && (
            <ul class="comments" aria-label={plural(comments.length, 'comment')}>
              {comments.map((comment) => (
                <li>
                  <span>
                    <code>{placeOfComment(comment)}</code> {oneLine(comment.text, 80)}
                  </span>
                  <button type="button" class="link" onClick={() => onComment(comment)}>
                    <Icon name="cross" title={`Remove the comment on ${placeOfComment(comment)}`} />
                  </button>
                </li>
              ))}
            </ul>
          )}
          {button('changes', isCap ? 'Set the cap' : 'Request changes', wantsChanges ? 'primary' : '')}
          {effect('changes')}
        </div>
      )}
      {choices.skip && (
        <div class="way">
          {button('skip', 'Skip next', '')}
          {effect('skip')}
        </div>
      )}
      <footer>
        <small>
          Spent {formatCost(run)}
          {run.budgetUsd && ` of ${formatDollars(run.budgetUsd)}`}
        </small>
        <Button look="link" onPress={() => perform(stop)}>
          Stop run
        </Button>
      </footer>
    </>
  );
}

export function Decision(props: Props) {
  const { closed } = props;
  return (
    <section id="decision" class="card decision" aria-label="Your decision" tabIndex={-1}>
      <h2 aria-live="polite">{closed ? 'This gate is no longer open' : 'Your decision'}</h2>
      {!closed && props.children}
      {closed || <Choices {...props} />}
    </section>
  );
}
