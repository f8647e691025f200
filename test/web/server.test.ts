import { appendFileSync } from 'node:fs';
import { request } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { runPaths } from '../../src/engine/layout.ts';
import { createScriptedProject, REQUEST, RUN, until } from '../support/run.ts';
import { closeDashboards, copyRun, launchDashboard, recordingBrowser } from './dashboard.ts';

const browser = recordingBrowser();
let project;
let dashboard;
let gatePath;

// The run waits at its first gate, which comes before any agent.
beforeAll(async () => {
  project = await createScriptedProject({});
  dashboard = await launchDashboard(project, [], browser.env);
  await dashboard.api('runs', { request: REQUEST, budget: '$7.50' });
  const { key } = await until(async () =>
    (await dashboard.api('inbox')).body.gates.find(({ run }) => run.state === 'waiting'),
  );
  gatePath = `runs/${RUN}/gates/${key}`;
});
afterAll(closeDashboards);

/** Unlike `fetch`, this lets a test set Host. */
const statusOf = (url, options = {}) =>
  new Promise((resolve, reject) =>
    request(url, options, (response) => resolve(response.resume().statusCode))
      .on('error', reject)
      .end(),
  );

describe('the guard', () => {
  test('wants the token for every path', async () => {
    const { origin, hostname } = new URL(dashboard.url);
    expect(hostname).toBe('127.0.0.1');
    for (const path of ['/', '/main.js', '/api/inbox', '/wrong/api/inbox', '/wrong/api/events'])
      expect(await statusOf(origin + path)).toBe(401);
    expect(await statusOf(dashboard.url)).toBe(200);
  });

  test('refuses another Host or Origin, and a change that names no Origin', async () => {
    const { port } = new URL(dashboard.url);
    const stop = `${dashboard.url}api/runs/${RUN}/stop`;
    expect(await statusOf(dashboard.url, { headers: { Host: `example.test:${port}` } })).toBe(403);
    expect(await statusOf(dashboard.url, { headers: { Host: `localhost:${port}` } })).toBe(200);
    for (const headers of [{}, { Origin: 'null' }, { Origin: 'http://example.test' }, { Origin: 'http://127.0.0.1' }])
      expect(await statusOf(stop, { method: 'POST', headers })).toBe(403);
    expect((await project.json('status', RUN)).state).toBe('waiting');
  });

  test("keeps the token off the browser's command line, and takes that address only once", async () => {
    const address = await until(browser.opened);
    expect(address).not.toContain(new URL(dashboard.url).pathname.slice(1, -1));
    expect((await fetch(address)).url).toBe(dashboard.url);
    expect(await statusOf(address)).toBe(401);
  });

  test('lets a page load only from the dashboard, and keeps it out of frames and caches', async () => {
    const { headers } = await fetch(dashboard.url);
    expect(headers.get('Content-Security-Policy')).toMatch(
      /^default-src 'none'; script-src 'self'; .*frame-ancestors 'none'/,
    );
    expect(headers.get('Content-Security-Policy')).not.toContain('unsafe');
    expect([headers.get('Referrer-Policy'), headers.get('Cache-Control')]).toEqual(['no-referrer', 'no-store']);
  });

  test("serves no file outside a run's folder", async () => {
    expect((await dashboard.api(`runs/${RUN}/document?name=../../package.json`)).status).toBe(404);
    expect((await dashboard.api(`runs/..%2Fruns%2F${RUN}`)).status).toBe(404);
  });
});

test('a run starts with the cap that was typed', async () => {
  expect((await dashboard.api(`runs/${RUN}`)).body.run.budgetUsd).toBe(7.5);
});

test("bad input meets the engine's own rules, and moves nothing", async () => {
  const seen = (await dashboard.api(gatePath)).body.showing.version;
  const refusals = [
    ['runs', { request: ' ' }, 400, /empty/],
    ['runs', { request: 'x'.repeat(100_001) }, 400, /at most 100000/],
    ['runs', { request: 'Fix it', budget: 'lots' }, 400, /not an amount/],
    [gatePath, { seen }, 400, /malformed/],
    [gatePath, { seen, choice: 'skip' }, 400, /not a choice/],
    [gatePath, { seen, choice: 'changes', text: ' ' }, 400, /what should change/],
    [gatePath, { seen, choice: 'approve', dispositions: { R9: 'accept' } }, 400, /not a row/],
    [gatePath, { seen: 'another', choice: 'approve' }, 409, /changed while/],
    [`runs/${RUN}/gates/gone`, { seen, choice: 'approve' }, 409, /no longer open/],
  ];
  for (const [path, body, status, error] of refusals)
    expect(await dashboard.api(path, body)).toMatchObject({ status, body: { error: expect.stringMatching(error) } });
  expect(project.journal().filter(({ type }) => type === 'gate-answered')).toEqual([]);
});

test('the list is searched and paged, and a damaged run hides no other', async () => {
  for (let number = 1; number <= 60; number++)
    copyRun(project, RUN, {
      id: `feature_copy-${number}`,
      title: `Export ${number % 2 ? 'orders' : 'users'}`,
      msAgo: number,
    });
  appendFileSync(runPaths(project.repo, 'feature_copy-1').journal, 'damage\n{}\n');
  const list = async (query) => (await dashboard.api(`runs?${query}`)).body;
  expect(await list('q=ORDERS+export')).toMatchObject({ total: 30, counts: { waiting: 30 } });
  expect([(await list('')).rows.length, (await list('pages=2')).rows.length]).toEqual([50, 61]);
  expect((await list('')).rows[0].id).toBe(RUN);
  expect((await dashboard.api('runs/feature_copy-1')).body.error).toMatch(/journal/);
  expect((await dashboard.api('usage')).status).toBe(200);
});

test("it does not start on a taken port, or for a run's own agent", async () => {
  const [taken, agent] = await Promise.all([
    project.kairos('ui', '--no-open', '--port', new URL(dashboard.url).port),
    project.start(['ui', '--no-open'], { env: { KAIROS_AGENT: '1' } }).finished,
  ]);
  expect(taken).toMatchObject({ code: 2, stderr: expect.stringContaining('is taken') });
  expect(agent).toMatchObject({ code: 1, stderr: expect.stringContaining('Only a person') });
});
