import { expect, test } from 'vitest';
import { trackFlow } from '../../src/flows/track/flow.ts';
import { simulate } from '../flows/world.ts';
import { finishedTrack, readingOf } from './committed.ts';
import { TRACK } from './samples.ts';

const reading = await readingOf(await finishedTrack());
const RED = { link: 'tests', id: 'AC-01', color: 'red', text: '', restsOn: [], why: 'no such test' };
const UNMET = { id: 'unmet', kind: 'criterion-unmet', file: '', line: 0, evidence: 'no such test ran' };

test.each(['related', 'full'])('a person is asked when the chain and the %s proof undo each other', async (scope) => {
  let repairs = 0;
  const steps = {
    'track-setup': () => ({ tiered: [], parallel: 1 }),
    'track-read': () => ({ ...reading, signals: [...reading.signals, ...(repairs % 2 === 0 ? [RED] : [])] }),
    changes: () => [],
  };
  const hooks = {
    recorded: ({ kind }) => steps[kind]?.(),
    'track-task': () => ({ summary: `Repair ${++repairs}`, writes: ['src/total.ts'] }),
    prove: (input) => ({ scope: input.scope, findings: input.scope === scope && repairs % 2 === 1 ? [UNMET] : [] }),
    gate: 'wait',
  };
  const run = await simulate(hooks, { id: TRACK, dry: false }, { flow: trackFlow });
  expect(['signals', 'proof']).toContain(run.waiting.id);
  expect(repairs).toBeLessThanOrEqual(5);
});
