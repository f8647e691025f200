import { DISPOSITIONS, type Disposition, dispositionOf, placeOf, type Row, SEVERITIES } from '../../../engine/rows.ts';
import { dispositionTone } from '../../../app/document/tone.ts';
import { Badge, Card } from '../parts/basics.tsx';

interface Props {
  rows: Row[];
  chosen: Record<string, Disposition>;
  choose(this: void, row: Row, disposition: Disposition): void;
}

function showInDiff(id: string): void {
  const note = document.getElementById(`note-${id}`);
  note?.scrollIntoView({ block: 'center' });
  note?.focus();
}

export function Rows({ rows, chosen, choose }: Props) {
  return (
    <Card title={rows.some(({ file }) => file) ? 'Findings' : 'Risks'} aside="Settled when you approve" flush>
      <ul class="rows">
        {rows
          .toSorted((a, b) => SEVERITIES.indexOf(a.impact) - SEVERITIES.indexOf(b.impact))
          .map((row) => (
            <li key={row.id} class="row">
              <p class="headline">
                <span class="id">{row.id}</span>
                <Badge tone={row.impact}>{row.impact}</Badge>
                {row.file && (
                  <button type="button" class="link" onClick={() => showInDiff(row.id)}>
                    <code>{placeOf(row)}</code>
                  </button>
                )}
              </p>
              <p class="verbatim">{row.description}</p>
              {row.fix && <p class="muted verbatim">Fix: {row.fix}</p>}
              {row.dispute && <p class="toned waiting verbatim">The writer disagrees: {row.dispute}</p>}
              {row.reproduced && (
                <details>
                  <summary>
                    Reproduced by a test that {row.reproduced.passes ? 'passes now' : 'fails'}: {row.reproduced.path}
                  </summary>
                  <pre>{row.reproduced.failure}</pre>
                </details>
              )}
              <div class="headline">
                <div class="segments" role="radiogroup" aria-label={`Disposition of ${row.id}`}>
                  {row.options.map((option) => (
                    <label class={dispositionTone(option)}>
                      <input
                        type="radio"
                        name={`row-${row.id}`}
                        checked={dispositionOf(row, chosen) === option}
                        onChange={() => choose(row, option)}
                      />
                      {DISPOSITIONS[option]}
                    </label>
                  ))}
                </div>
                <small>
                  {dispositionOf(row, chosen) === row.recommended
                    ? 'As recommended'
                    : `Recommended: ${DISPOSITIONS[row.recommended]}`}
                </small>
              </div>
            </li>
          ))}
      </ul>
    </Card>
  );
}
