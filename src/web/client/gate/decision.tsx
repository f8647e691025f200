import type { ComponentChildren } from 'preact';
import type { Choice, OpenGate } from '../../../engine/gate.ts';
import type { RunSummary } from '../../../engine/summary.ts';
import { formatCost, formatDollars, oneLine, plural } from '../../../lib/format.ts';
import { call, useAction } from '../api.ts';
import { type Commenting, placeOfComment } from '../diff/notes.ts';
import { Problem } from '../parts/basics.tsx';
import { Icon } from '../parts/icon.tsx';
import { goTo, hrefOf, runPath } from '../route.ts';
import { type ChangeDraft, changeRequestOf, type Draft, writtenComments } from './draft.ts';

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

function Choices({ run, gate: { choices, needsReason }, draft, change, answer, onComment }: Props) {
  const { isBusy, error, perform } = useAction();
  const comments = writtenComments(draft);
  const wantsChanges = Boolean(choices.changes && changeRequestOf(draft));
  const button = (choice: Choice, name: string, look: string) => (
    <button
      type="button"
      class={`button ${look}`}
      aria-busy={isBusy}
      aria-describedby={`effect-${choice}`}
      // The second half of a double click was meant for the page before this one.
      onClick={({ detail }) => detail < 2 && perform(() => answer(choice))}
    >
      {name}
    </button>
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
          {button(
            'approve',
            needsReason ? 'Waive and approve' : 'Approve',
            wantsChanges || needsReason ? '' : 'primary',
          )}
          {effect('approve')}
        </div>
      )}
      {choices.changes && (
        <div class="way">
          <label class="field">
            Changes
            <textarea
              rows={2}
              placeholder="What should change?"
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
          {button('changes', 'Request changes', wantsChanges ? 'primary' : '')}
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
        <button type="button" class="link" onClick={() => perform(stop)}>
          Stop run
        </button>
      </footer>
    </>
  );
}

export function Decision(props: Props) {
  const { closed, draft } = props;
  const unsent = changeRequestOf(draft);
  return (
    <section id="decision" class="card decision" aria-label="Your decision" tabIndex={-1}>
      <h2 aria-live="polite">{closed ? 'This gate is no longer open' : 'Your decision'}</h2>
      {!closed && props.children}
      {closed || <Choices {...props} />}
      {closed && unsent && (
        <div class="way">
          <small>What you wrote was not sent:</small>
          <pre>{unsent}</pre>
        </div>
      )}
    </section>
  );
}
