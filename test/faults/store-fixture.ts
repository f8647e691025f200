// Stores a run of this version for later ones to open: tsx test/faults/store-fixture.ts <flow> <name> [write]
// With a write, the engine is killed there. Without, the run is left at its first gate after some code is written.
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { removeScratch } from '../support/project.ts';
import { closeModels } from '../support/run.ts';
import { atWrite, runsFolder, runUntilStruck, SCENARIOS } from './scenarios.ts';

const [flow, name, write] = process.argv.slice(2);
const { create, command } = SCENARIOS[flow];
const project = await create();
if (write) await runUntilStruck(project, command, atWrite(project, 'after', Number(write)));
else for (let run = await project.json(...command); !run.gates[0].diff; ) run = await project.json('approve');

const folder = join(import.meta.dirname, '../fixtures/journals', `${flow}-${name}`);
rmSync(folder, { recursive: true, force: true });
cpSync(runsFolder(project), join(folder, 'runs'), {
  recursive: true,
  filter: (path) => !/(summary\.json|activity\.jsonl|lock)$/.test(path),
});
writeFileSync(join(folder, 'repo.fast-export'), `${project.git('fast-export', '--all')}\n`);
await closeModels();
removeScratch();
