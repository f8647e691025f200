import type { ComponentChildren } from 'preact';
import { useCallback } from 'preact/hooks';
import type { Choice } from '../../../engine/gate.ts';
import type { RunSummary } from '../../../engine/summary.ts';
import { ArtifactView } from '../../../app/document/artifact-view.tsx';
import type { SentAnswer } from '../../server/actions.ts';
import { label, toneOf } from '../../../app/document/tone.ts';
import type { Showing } from '../../views/gate.ts';
import { Diff } from '../diff/diff.tsx';
import { type Commenting, isAt, type Note } from '../diff/notes.ts';
import { Badge } from '../parts/basics.tsx';
import { Evidence } from '../parts/evidence.tsx';
import { Icon } from '../parts/icon.tsx';
import { goTo, hrefOf } from '../route.ts';
import { Decision } from './decision.tsx';
import { changeRequestOf, useDraft } from './draft.ts';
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

function notesOf({ gate: { rows = [] }, findings }: Showing): Note[] {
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
  ];
}

export function GateBody({ run, showing, send, closed }: Props) {
  const { gate, artifacts } = showing;
  const { diff, rows = [] } = gate;
  const [draft, change, forget] = useDraft(run.id, gate);
  const dispositions = { ...showing.dispositions, ...draft.dispositions };

  const onComment = useCallback<Commenting>(
    (anchor, text) =>
      change(({ comments }) => ({
        comments: [
          ...comments.filter((other) => !isAt(other, anchor)),
          ...(text === undefined ? [] : [{ ...anchor, text }]),
        ],
      })),
    [],
  );

  async function answer(choice: Choice): Promise<void> {
    const answers = Object.fromEntries(Object.entries(draft.answers).filter(([, text]) => text.trim()));
    const rest =
      choice === 'changes'
        ? { text: changeRequestOf(draft) }
        : { text: draft.reason, option: draft.option, dispositions };
    if (!(await send({ choice, answers, ...rest }))) return;
    forget();
    goTo(hrefOf(run.id));
  }

  return (
    <div class="gate">
      <Summary gate={gate} draft={draft} change={change} />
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
            choose={(id, disposition) => change({ dispositions: { ...draft.dispositions, [id]: disposition } })}
          />
        )}
        <Evidence checks={gate.checks} criteria={gate.criteria} />
        {diff && (
          <Diff
            from={diff.from}
            to={diff.to}
            notes={notesOf(showing)}
            comments={draft.comments}
            onComment={gate.choices.changes ? onComment : undefined}
          />
        )}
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
