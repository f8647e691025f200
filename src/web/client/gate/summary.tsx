import type { ComponentChildren } from 'preact';
import { draw } from '../../../app/document/artifact-view.tsx';
import type { OpenGate } from '../../../engine/gate.ts';
import type { Showing } from '../../views/gate.ts';
import { Icon, type IconName } from '../parts/icon.tsx';
import type { ChangeDraft, Draft } from './draft.ts';

/** How a gate's lines say that a role runs, does not, or is decided on later. */
const MARKS: Record<string, [IconName, string]> = {
  '✓': ['check', 'Runs'],
  '–': ['dash', 'Does not run'],
  '?': ['later', 'Decided later'],
};

const markOf = (line: string) => (line[1] === ' ' ? MARKS[line.charAt(0)] : undefined);

function Part({ title, tone = '', children }: { title: string; tone?: string; children: ComponentChildren }) {
  return (
    <div class={`part ${tone}`}>
      <h2 class="eyebrow">{title}</h2>
      {children}
    </div>
  );
}

function Points({ lines }: { lines: string[] }) {
  return (
    <ul class="points">
      {lines.map((line) => {
        const [lead = ''] = /^([\w-]+:|AC-\d+)(?= )/.exec(line) ?? [];
        return (
          <li class="verbatim">
            <b>{lead}</b>
            {line.slice(lead.length)}
          </li>
        );
      })}
    </ul>
  );
}

function Pipeline({ lines }: { lines: string[] }) {
  return (
    <ul class="pipeline">
      {lines.map((line) => {
        const [icon = 'dash', title] = markOf(line) ?? [];
        const [, name, rule] = /^(.*?)(?:: (.*))?$/s.exec(line.slice(2)) ?? [];
        return (
          <li class={icon === 'check' ? 'runs' : ''}>
            <Icon name={icon} title={title} />
            <span>
              <b>{name}</b> {rule}
            </span>
          </li>
        );
      })}
    </ul>
  );
}

interface Props {
  gate: OpenGate;
  details: Showing['details'];
  draft: Draft;
  change: ChangeDraft;
}

/** What there is to decide, before any detail. */
export function Summary({ gate, details, draft, change }: Props) {
  const {
    attention = [],
    changed = [],
    decided = [],
    questions = [],
    options = [],
    more = [],
    expectations = [],
  } = gate;
  const pipeline = [...decided, ...more].filter(markOf);
  const folded = more.filter((line) => !markOf(line));
  const points = decided.filter((line) => !markOf(line));
  return (
    <section class="card flush summary" aria-label="Summary">
      {attention.length > 0 && (
        <Part title="Needs you" tone="waiting">
          <Points lines={attention} />
        </Part>
      )}
      {changed.length > 0 && (
        <Part title="Since you last saw this" tone="active">
          <Points lines={changed} />
        </Part>
      )}
      {points.length > 0 && (
        <Part title="Decided">
          <Points lines={points} />
        </Part>
      )}
      {details.map(({ title, body }) => (
        <Part title={title}>
          <div class="prose">{body.map((markup) => draw(markup, 3))}</div>
        </Part>
      ))}
      {expectations.length > 0 && (
        <Part title="Tests that expect something else now" tone="waiting">
          {expectations.map(({ file, line, title, old, new: now }) => (
            <div>
              <code>{`${file}:${line}`}</code> {title}
              <pre>{[...old.map((text) => `− ${text}`), ...now.map((text) => `+ ${text}`)].join('\n')}</pre>
            </div>
          ))}
        </Part>
      )}
      {questions.length > 0 && (
        <Part title="Questions for you">
          {questions.map(({ id, text }) => (
            <label class="field question">
              <span>
                <span class="id">{id}</span> {text}
              </span>
              <input
                placeholder="Your answer. Blank leaves it open."
                value={draft.answers[text] ?? ''}
                onInput={({ currentTarget }) => change({ answers: { ...draft.answers, [text]: currentTarget.value } })}
              />
            </label>
          ))}
        </Part>
      )}
      {options.length > 0 && (
        <Part title="Pick one">
          <div role="radiogroup" aria-label="Options" class="options">
            {options.map(({ id, label }, index) => (
              <label class="choice">
                <input
                  type="radio"
                  name="option"
                  checked={draft.option ? draft.option === id : index === 0}
                  onChange={() => change({ option: id })}
                />
                <span class="sentence">{label}</span>
              </label>
            ))}
          </div>
        </Part>
      )}
      {pipeline.length > 0 && !gate.diff && (
        <Part title="Pipeline">
          <Pipeline lines={pipeline} />
        </Part>
      )}
      {(folded.length > 0 || (pipeline.length > 0 && gate.diff)) && (
        <details class="part">
          <summary>More</summary>
          {gate.diff && <Pipeline lines={pipeline} />}
          <Points lines={folded} />
        </details>
      )}
    </section>
  );
}
