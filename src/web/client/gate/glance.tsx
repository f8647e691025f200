import type { OpenGate } from '../../../engine/gate.ts';
import { plural } from '../../../lib/format.ts';
import { DISPOSITIONS, type Disposition, dispositionOf, isSerious } from '../../../engine/rows.ts';
import type { Tone } from '../../../app/document/tone.ts';
import { Icon } from '../parts/icon.tsx';

/** A short summary of the gate, which stays visible beside the choices. */
export function Glance({ gate, chosen }: { gate: OpenGate; chosen: Record<string, Disposition> }) {
  const { attention = [], checks = [], criteria = [], rows = [] } = gate;
  const failed = checks.filter(({ passed }) => !passed).length;
  const proven = criteria.filter(({ state }) => state === 'proven').length;
  const fates = Object.entries(DISPOSITIONS).flatMap(([disposition, name]) => {
    const ids = rows.filter((row) => dispositionOf(row, chosen) === disposition).map(({ id }) => id);
    return ids.length > 0 ? `${name} ${ids.length > 3 ? `${ids.length} rows` : ids.join(', ')}` : [];
  });
  const lines: [count: number, Tone, string][] = [
    [attention.length, 'waiting', `${plural(attention.length, 'point')} under Needs you`],
    [checks.length, failed > 0 ? 'bad' : 'good', failed > 0 ? plural(failed, 'failed check') : 'Checks pass'],
    [criteria.length, proven < criteria.length ? 'waiting' : 'good', `${proven} of ${criteria.length} criteria proven`],
    [rows.length, rows.some(isSerious) ? 'high' : 'neutral', fates.join(' · ')],
  ];
  return (
    <ul class="glance">
      {lines.map(
        ([count, tone, text]) =>
          count > 0 && (
            <li>
              <span class={`mark ${tone}`}>
                <Icon name={tone === 'good' ? 'check' : tone === 'bad' ? 'cross' : 'alert'} />
              </span>
              {text}
            </li>
          ),
      )}
    </ul>
  );
}
