import { type ComponentChild, h } from 'preact';
import { label, toneOf } from './tone.ts';
import type { Markup } from './markup.ts';
import type { Artifact } from './read.ts';

export function draw(markup: Markup, headingLevel: number): ComponentChild {
  if (typeof markup === 'string') return markup;
  const { tag, children, ...attributes } = markup;
  const drawn = h(
    tag === 'h3' ? `h${headingLevel}` : tag,
    attributes,
    ...children.map((child) => draw(child, headingLevel)),
  );
  if (tag !== 'table') return drawn;
  return (
    <div class="table" tabIndex={0}>
      {drawn}
    </div>
  );
}

function Tallies({ tallies }: Pick<Artifact, 'tallies'>) {
  return tallies.map(({ title, tiles }) => (
    <div class="tally" role="group" aria-label={title}>
      <p class="eyebrow">{title}</p>
      <dl class="tiles">
        {tiles.map(({ name, value, tone }) => (
          <div class={`tile ${tone ?? (value === 0 ? 'zero' : '')}`}>
            <dt>{label(name)}</dt>
            <dd>{title === 'Coverage' ? `${value}%` : value}</dd>
          </div>
        ))}
      </dl>
    </div>
  ));
}

interface Props {
  artifact: Artifact;
  /** The level of its title's heading. */
  level: number;
  /** The folder that it comes from. */
  origin?: string;
  /** Set where the surrounding page already shows the title and status. */
  isUntitled?: boolean;
}

/** One artifact, the same in the dashboard as on a page of its own. */
export function ArtifactView({ artifact, level, origin, isUntitled }: Props) {
  const { name, title, status, tallies, facts, sections, empty, problem } = artifact;
  return (
    <article class="artifact">
      <header>
        {!isUntitled && (
          <>
            <p class="origin">{origin ? `${origin} / ${name}` : name}</p>
            <div class="headline">
              {h(`h${level}`, { class: 'title' }, title)}
              {status && <span class={`badge large ${toneOf(status) ?? 'neutral'}`}>{label(status)}</span>}
            </div>
          </>
        )}
        {facts.length > 0 && (
          <dl class="facts">
            {facts.map(([key, value]) => (
              <div>
                <dt>{key}</dt>
                <dd>{value}</dd>
              </div>
            ))}
          </dl>
        )}
      </header>
      {problem && <p class="notice waiting">{problem}</p>}
      <Tallies tallies={tallies} />
      {sections.map((section) => (
        <section class="prose">
          {section.title && h(`h${level + 1}`, { class: 'section-title' }, section.title)}
          {section.body.map((markup) => draw(markup, level + (section.title ? 2 : 1)))}
        </section>
      ))}
      {empty.length > 0 && <p class="muted">Nothing under {empty.join(', ')}.</p>}
      {sections.length + empty.length + tallies.length + facts.length === 0 && <p class="muted">This file is empty.</p>}
    </article>
  );
}
