import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { closeModels } from '../../test/support/run.ts';
import { github } from '../../test/trackers/fakes/github.ts';
import { closeServers, PAGE, pageSize } from '../../test/trackers/fakes/server.ts';
import { projectOn } from '../../test/trackers/runs.ts';
import { milliseconds } from '../timing.ts';

const OPEN_ISSUES = 200;
const RUNS = 50;

/** One real run with its pull request, copied for the others. An open pull request is what costs a pass the most. */
async function busyProject() {
  const { fake, project, issue } = await projectOn(github, { gates: 'few' });
  fake.label(issue, 'kairos');
  const [{ run }] = (await project.json('watch', '--once', '--unattended')).issues;
  fake.checks[run.head] = { tests: 'passed' };
  const records = join(project.repo.gitDirectory, 'kairos');
  const rewrite = (from, to, change) =>
    writeFileSync(
      join(records, to),
      JSON.stringify({ ...JSON.parse(readFileSync(join(records, from), 'utf8')), ...change }),
    );
  for (let index = 1; index < OPEN_ISSUES; index++) {
    const other = fake.addIssue(1000 + index);
    if (index >= RUNS) continue;
    const [key, id] = [String(other.number), `issue-${other.number}_copy`];
    fake.label(other, 'kairos');
    cpSync(join(records, 'runs', run.id), join(records, 'runs', id), { recursive: true });
    fake.git('branch', `kairos/${id}`, run.head);
    const { number } = fake.addPull({ branch: `kairos/${id}`, draft: true });
    rewrite(`runs/${id}/summary.json`, `runs/${id}/summary.json`, { id });
    rewrite(`runs/${id}/pull.json`, `runs/${id}/pull.json`, { number });
    rewrite('watch/issue-42.json', `watch/issue-${key}.json`, { key, run: id });
  }
  return { fake, project };
}

export default async function measure() {
  pageSize.value = 100;
  try {
    const { fake, project } = await busyProject();
    // The first pass marks the pull requests ready. What it wrote is read twice, a second apart.
    for (const _ of [1, 2, 3]) await project.json('watch', '--once').then(() => sleep(1000));
    const before = fake.requests.length;
    let pass;
    const ms = await milliseconds(async () => (pass = await project.json('watch', '--once')));
    if (pass.issues.filter(({ status }) => status === 'ready for review').length !== RUNS) throw new Error(pass.stderr);
    const requests = fake.requests.slice(before);
    const idle = `an idle pass over ${OPEN_ISSUES} open issues and ${RUNS} runs`;
    return [
      {
        measure: `${idle}: requests that count`,
        value: requests.filter(({ status }) => status !== 304).length,
        atMost: 5,
      },
      { measure: `${idle}: answered "not modified"`, value: requests.filter(({ status }) => status === 304).length },
      { measure: `${idle}: time`, value: ms / 1000, unit: 's' },
    ];
  } finally {
    pageSize.value = PAGE;
    closeServers();
    await closeModels();
  }
}
