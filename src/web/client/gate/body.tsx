import type { ComponentChildren } from 'preact';
import { useCallback, useEffect } from 'preact/hooks';
import { ArtifactView } from '../../../app/document/artifact-view.tsx';
import { label, toneOf } from '../../../app/document/tone.ts';
import type { Choice } from '../../../engine/gate.ts';
import type { RunSummary } from '../../../engine/summary.ts';
import type { SentAnswer } from '../../server/actions.ts';
import type { Showing } from '../../views/gate.ts';
import { Diff } from '../diff/diff.tsx';
import { type Commenting, gapNotes, isAt, type Note } from '../diff/notes.ts';
import { Ask } from '../parts/ask.tsx';
import { Badge } from '../parts/basics.tsx';
import { Evidence } from '../parts/evidence.tsx';
import { Icon } from '../parts/icon.tsx';
import { goTo, hrefOf } from '../route.ts';
import { Decision } from './decision.tsx';
import {
  type ChangeDraft,
  changeDraft,
  changeRequestOf,
  checkPosted,
  markSent,
  moveComments,
  readDraft,
  useDrafts,
  wordingOf,
} from './draft.ts';
import { Glance } from './glance.tsx';
import { Rows } from './rows.tsx';
import { Summary } from './summary.tsx';

interface Props {
  run: RunSummary;
  showing: Showing;
  send(this: void, answer: Omit<SentAnswer, 'seen'>): Promise<boolean>;
  /** What stands in place of the choices once the gate is no longer open. */
  closed: ComponentChildren;
}

function notesOf({ gate: { rows = [], gaps }, findings }: Showing): Note[] {
  return [
    ...findings.map(
      (finding): Note => ({
        ...finding,
        id: undefined,
        badge: label(finding.kind),
        tone: 'bad',
        text: finding.evidence,
      }),
    ),
    ...rows.map((row) => ({ ...row, badge: row.impact, tone: row.impact, text: row.description })),
    ...gapNotes(gaps),
  ];
}

export function GateBody({ run, showing, send, closed }: Props) {
  const { gate, artifacts } = showing;
  const { diff, rows = [] } = gate;
  const draft = useDrafts(run)[gate.id] ?? readDraft(run.id, gate.id);
  const change: ChangeDraft = (patch) => changeDraft(run.id, gate.id, patch);
  const picks = rows.flatMap((row) => {
    const pick = draft.dispositions[wordingOf(row, rows)];
    return pick && row.options.includes(pick) ? [[row.id, pick] as const] : [];
  });
  const dispositions = { ...showing.dispositions, ...Object.fromEntries(picks) };
  const option = gate.options?.find(({ id }) => id === draft.option)?.id;

  const renumber = async () => diff && !closed && moveComments(run.id, gate.id, diff.to);
  useEffect(() => void renumber().catch(() => {}), [diff?.to]);

  const onComment = useCallback<Commenting>(
    (anchor, text) => {
      const others = readDraft(run.id, gate.id).comments.filter((other) => !isAt(other, anchor));
      change({ comments: text === undefined ? others : [...others, { ...anchor, text, commit: diff?.to ?? '' }] });
    },
    [diff?.to],
  );

  async function answer(choice: Choice): Promise<void> {
    // A commit that is gone leaves its comments with their quoted code.
    await renumber().catch(() => {});
    const now = readDraft(run.id, gate.id);
    const answered = (gate.questions ?? []).filter(({ text }) => now.answers[text]?.trim());
    const decision = {
      choice,
      text: choice === 'changes' ? changeRequestOf(now) : gate.needsReason ? now.reason : undefined,
      answers: Object.fromEntries(answered.map(({ id, text }) => [id, now.answers[text] ?? ''])),
      option,
      dispositions,
    };
    // An earlier click may have arrived, although its response did not.
    if (!(await checkPosted(run.id, gate.id))) {
      change({ posted: { key: gate.key, decision, asked: answered.map(({ text }) => text) } });
      if (!(await send(decision))) return;
      markSent(run.id, gate.id);
    }
    goTo(hrefOf(run.id));
  }

  return (
    <div class="gate">
      <Summary gate={gate} details={showing.details} draft={{ ...draft, option }} change={change} />
      <Decision
        run={run}
        gate={gate}
        draft={draft}
        change={change}
        answer={answer}
        onComment={onComment}
        closed={closed}
      >
        <Glance gate={gate} chosen={dispositions} />
      </Decision>
      <div class="stack details">
        {rows.length > 0 && (
          <Rows
            rows={rows}
            chosen={dispositions}
            choose={(row, pick) => change({ dispositions: { ...draft.dispositions, [wordingOf(row, rows)]: pick } })}
          />
        )}
        <Evidence checks={gate.checks} criteria={gate.criteria} />
        {diff && (
          <Diff
            run={run.id}
            shownBefore={showing.shownBefore}
            from={diff.from}
            to={diff.to}
            notes={notesOf(showing)}
            comments={draft.comments}
            onComment={gate.choices.changes ? onComment : undefined}
          />
        )}
        <Ask id={run.id} />
        {artifacts.map((artifact) => (
          <details class="card flush fold" open={!diff}>
            <summary>
              <Icon name="chevron" />
              <h2>{artifact.title}</h2>
              {artifact.status && <Badge tone={toneOf(artifact.status) ?? 'neutral'}>{label(artifact.status)}</Badge>}
              {artifact.edited && <Badge tone="active">Edited by you</Badge>}
              <code>{artifact.name}</code>
            </summary>
            <ArtifactView artifact={artifact} level={2} isUntitled />
          </details>
        ))}
        {(diff || artifacts.length > 0) && (
          <p class="more">
            <button type="button" class="link" onClick={() => document.getElementById('decision')?.focus()}>
              Back to your decision
            </button>
          </p>
        )}
      </div>
    </div>
  );
}
