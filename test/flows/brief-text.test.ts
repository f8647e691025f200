import { expect, test } from 'vitest';
import { rowTable } from '../../src/artifacts/artifact.ts';
import { toRows } from '../../src/engine/rows.ts';
import { briefText } from '../../src/flows/feature/brief-text.ts';

const risks = toRows(['It rounds', 'It overflows'].map((description) => ({ description, impact: 'high' })));
const artifact = `## Scope\nSums.\n\n## Risks\n${rowTable(risks)}\n`;
const inLedger = (...texts) => texts.map((text, index) => `C${index + 1} OTHER, open: ${text} → Clamp it`).join('\n');

test('a brief leaves out the risks that its ledger repeats, and what only a gate fills in', () => {
  const text = briefText(artifact, inLedger('It overflows'), () => true);
  expect(text).toContain('It rounds');
  expect(text).not.toMatch(/overflows|filled by gate/);
});

test('a table with no row left goes with its heading', () => {
  expect(briefText(artifact, inLedger('It rounds', 'It overflows'), () => true)).toBe('## Scope\nSums.');
});
