import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runPaths } from '../../src/engine/layout.ts';
import { readText } from '../../src/lib/files.ts';
import { scratch } from '../support/project.ts';
import { until } from '../support/run.ts';

const launched = [];

/** Starts `kairos ui` in a project. `api` calls it as its own page would. */
export async function launchDashboard(project, args = ['--no-open'], env = {}) {
  const { child, output, finished } = project.start(['ui', ...args], { env });
  const close = () => (child.kill('SIGINT'), finished);
  launched.push(close);
  const url = await until(() => {
    if (child.exitCode !== null) throw new Error(`kairos ui ended: ${output()}`);
    return /http:\/\/[^\s"]+/.exec(output())?.[0];
  }, 'the dashboard');

  async function api(path, body?) {
    const init = body && { method: 'POST', body: JSON.stringify(body), headers: { Origin: new URL(url).origin } };
    const response = await fetch(`${url}api/${path}`, init);
    return { status: response.status, body: await response.json() };
  }
  return { url, api, close, output };
}

export const closeDashboards = () => Promise.all(launched.splice(0).map((close) => close()));

/** Copies a run's journal and summary under another name, as if it had run `msAgo` earlier. */
export function copyRun({ repo }, from, { id, title, msAgo }) {
  const earlier = (at) => new Date(Date.parse(at) - msAgo).toISOString();
  const original = JSON.parse(readFileSync(runPaths(repo, from).summary, 'utf8'));
  mkdirSync(runPaths(repo, id).folder);
  for (const file of ['journal', 'summary']) {
    const text = readFileSync(runPaths(repo, from)[file], 'utf8');
    const renamed = text.replaceAll(from, id).replaceAll(original.title, title);
    writeFileSync(runPaths(repo, id)[file], renamed.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, earlier));
  }
}

/** Stands in for the person's browser, and keeps the address that it is given. */
export function recordingBrowser() {
  const program = join(scratch(), 'browser');
  writeFileSync(program, '#!/bin/sh\nprintf %s "$1" > "$0.address"\n', { mode: 0o755 });
  return { env: { BROWSER: program }, opened: () => readText(`${program}.address`) };
}
