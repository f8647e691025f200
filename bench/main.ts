import { readdirSync } from 'node:fs';
import { availableParallelism, loadavg } from 'node:os';
import { join } from 'node:path';
import { removeScratch } from '../test/support/project.ts';
import { closeModels } from '../test/support/run.ts';

// Each file in cases/ exports an async function that gives rows of { measure, value, unit?, atMost?, atLeast? }.
const wanted = process.argv.slice(2);
const cases = readdirSync(join(import.meta.dirname, 'cases'))
  .map((file) => file.replace(/\.ts$/, ''))
  .filter((name) => wanted.length === 0 || wanted.includes(name));

function verdict({ value, atMost, atLeast }) {
  if (atMost !== undefined) return `at most ${atMost}: ${value <= atMost ? 'met' : 'MISSED'}`;
  if (atLeast !== undefined) return `at least ${atLeast}: ${value >= atLeast ? 'met' : 'MISSED'}`;
  return '';
}

console.log(`Node ${process.version}, ${availableParallelism()} cores, load ${loadavg()[0].toFixed(1)}`);
try {
  for (const name of cases) {
    console.log(`\n${name}`);
    const { default: measure } = await import(`./cases/${name}.ts`);
    for (const row of await measure()) {
      const figure = `${Number(row.value.toPrecision(3))} ${row.unit ?? ''}`;
      console.log(`  ${row.measure.padEnd(72)} ${figure.padEnd(12)} ${verdict(row)}`.trimEnd());
    }
  }
} finally {
  await closeModels();
  removeScratch();
}
