import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { needApt } from '../support/programs.ts';
import { scratch } from '../support/project.ts';
import { createScriptedProject, REQUEST, RUN, until } from '../support/run.ts';
import { inTerminal } from '../support/terminal.ts';
import { launchDashboard } from '../web/dashboard.ts';
import { closeFleets, fleetOf, kill, startTemporal, wholeHistory } from './fleet.ts';

afterAll(closeFleets);

const KEY = 'dummy-temporal-key';
const UNAUTHENTICATED = '16';

/** An authority, and one certificate from it that serves both ends. */
function certificates() {
  needApt('which openssl', 'openssl');
  const cwd = scratch();
  const make = (name, ...more) => {
    const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.crt`;
    execFileSync('openssl', [...request.split(' '), ...more], { cwd, stdio: 'ignore' });
  };
  make('ca');
  const extensions = ['subjectAltName=DNS:temporal.test', 'basicConstraints=CA:FALSE'];
  make('end', '-CA', 'ca.crt', '-CAkey', 'ca.key', ...extensions.flatMap((each) => ['-addext', each]));
  return { ca: join(cwd, 'ca.crt'), cert: join(cwd, 'end.crt'), key: join(cwd, 'end.key') };
}

/** The development server has neither TLS nor keys, so this stands before it and demands both. */
async function guard({ address }, files) {
  const pems = Object.fromEntries(Object.entries(files).map(([name, path]) => [name, readFileSync(path)]));
  const server = createSecureServer({ ...pems, requestCert: true, rejectUnauthorized: true });
  const upstream = connect(`http://${address}`).on('error', () => {});
  server.on('stream', (stream, headers) => {
    stream.on('error', () => {});
    if (headers.authorization !== `Bearer ${KEY}`) {
      const refusal = { 'content-type': 'application/grpc', 'grpc-status': UNAUTHENTICATED, 'grpc-message': 'Bad key' };
      return stream.respond(refusal, { endStream: true });
    }
    const call = stream.pipe(upstream.request({ ...headers, ':scheme': 'http' })).on('error', () => {});
    let trailers = {};
    call.on('trailers', (sent) => (trailers = sent));
    stream.on('wantTrailers', () => stream.sendTrailers(trailers)).on('close', () => call.close());
    call.on('response', (reply) => {
      if (stream.closed) return;
      const endStream = 'grpc-status' in reply;
      stream.respond(reply, { endStream, waitForTrailers: !endStream });
      if (!endStream) call.pipe(stream);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    upstream.destroy();
    server.close();
  });
  return { address: `127.0.0.1:${server.address().port}` };
}

test('commands and workers use TLS and an API key, and an answer outlasts a refusal and an absent worker', async () => {
  const server = await startTemporal();
  const files = certificates();
  const project = await createScriptedProject({});
  Object.assign(project.env, {
    TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: files.ca,
    TEMPORAL_TLS_CLIENT_CERT_PATH: files.cert,
    TEMPORAL_TLS_CLIENT_KEY_PATH: files.key,
    TEMPORAL_API_KEY: 'wrong',
  });
  const fleet = fleetOf(project, await guard(server, files));
  const batch = () => project.json('batch', REQUEST, ...fleet.flags);
  expect(await batch()).toMatchObject({ code: 1, error: expect.stringContaining('Bad key') });

  project.env.TEMPORAL_API_KEY = KEY;
  const worker = await fleet.startWorker(1);
  expect(await batch()).toMatchObject({ code: 3, runs: [{ gates: [{ id: 'areas' }] }] });
  expect(wholeHistory(server)).not.toContain(KEY);

  const refused = await project.start(['approve'], { env: { TEMPORAL_API_KEY: 'wrong' } }).finished;
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('What you sent is kept here') });
  await kill(worker.child);
  expect((await project.json('resume')).stderr).toContain('No worker has confirmed the answer');
  await fleet.startWorker(1, worker.machine);
  const answered = ({ type }) => type === 'gate-answered';
  await until(() => project.json('status').then(() => project.journal(RUN).some(answered)), 'the answer');
  await closeFleets();
});

test('the live table follows a run on a worker, and the dashboard of another machine answers it', async () => {
  const project = await createScriptedProject({ impact: { hang: true } });
  const fleet = fleetOf(project, await startTemporal());
  project.write({ '.kairos/.gitignore-prompted': '' });
  const terminal = inTerminal(project, ['batch', REQUEST, '--budget', '9', ...fleet.flags]);
  await terminal.shows(/running +\$0.00 +waits for a worker\n1 running; \$0.00 of \$9.00. Ctrl-C/);
  await fleet.startWorker(1);
  await terminal.shows(/waiting +\$0.00 +areas gate[\s\S]*exit 3/);

  const { api, close } = await launchDashboard(fleet.machine());
  onTestFinished(close);
  const { runs } = await project.json('status');
  const path = `runs/${RUN}/gates/${runs[0].gates[0].key}`;
  const { version } = (await api(path)).body.showing;
  expect(await api(path, { seen: version, choice: 'approve' })).toMatchObject({ status: 200, body: { gates: [] } });
  await until(() => project.briefs('impact').length > 0, 'the run to go on');
});
