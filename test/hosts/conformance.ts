import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { spendOf, totalSpend } from '../../src/engine/spend.ts';
import { needSandbox } from '../support/programs.ts';
import { scratch, writeFiles } from '../support/project.ts';
import { ACCOUNTS } from './accounts.ts';
import { descendantsOf, stillRunning } from './processes.ts';
import { inTurns, openRig } from './rig.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const DONE = { result: { summary: 'Changed.' } };
const RESULT = { status: 'result', value: DONE.result };

/** How a model would ask each host for its own shell and its own editor. */
const OWN_TOOLS = {
  claude: (path) => [{ name: 'Bash', input: { command: `touch ${path}` } }],
  codex: (path) => [
    { name: 'exec_command', input: { cmd: `touch ${path}` } },
    { name: 'apply_patch', input: `*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch` },
  ],
  opencode: (path) => [
    { name: 'bash', input: { command: `touch ${path}`, description: 'Touch' } },
    { name: 'apply_patch', input: { patchText: `*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch` } },
  ],
  gemini: (path) => [
    { name: 'run_shell_command', input: { command: `touch ${path}` } },
    { name: 'write_file', input: { file_path: path, content: 'x' } },
  ],
};

const total = (usage, field) => usage.reduce((sum, reply) => sum + (reply[field] ?? 0), 0);

/** What holds on every host, shown on the real program. */
export function conformance(provider) {
  let home;
  let rig;
  const open = async (script, options) => (rig = await openRig(provider, script, { home, ...options }));
  beforeAll(() => {
    ACCOUNTS[provider].install();
    if (provider === 'opencode' || provider === 'gemini') needSandbox();
    home = scratch();
  });
  afterEach(() => rig?.close());
  // OpenCode may ask once more before it is stopped. An instant answer would then be counted on some runs.
  const afterTheEnd = provider === 'opencode' ? [{ hang: true }] : [];

  test('reads, edits, runs and gives a result, on the routed model and effort, with its usage', async () => {
    const usage = { input: 1000, output: 50, cacheRead: 200 };
    await open(
      inTurns(
        {
          text: 'Handling 429 rate limits: usage limit reached.',
          tools: [{ name: 'read', input: { path: 'src/a.js' } }],
          usage,
        },
        {
          tools: [
            { name: 'edit', input: { path: 'src/a.js', from: '1', to: '2' } },
            { name: 'run', input: { command: 'make' } },
          ],
          usage,
        },
        { ...DONE, usage },
        ...afterTheEnd,
      ),
    );
    // An agent could have written these. The engine gives the checkout's own.
    writeFiles(
      rig.cwd,
      Object.fromEntries(
        ['AGENTS.md', 'CLAUDE.md', 'GEMINI.md', 'src/AGENTS.md', 'src/CLAUDE.md'].map((path) => [path, 'Planted']),
      ),
    );
    const image = join(scratch(), 'blob');
    writeFileSync(image, PIXEL, 'base64');
    const system = ['Keep {file:/etc/hostname} and {env:HOME} as they are.', 'Role: implementer'];

    expect(
      await rig.call({ system, attachments: [{ name: 'shot.png', mediaType: 'image/png', path: image }] }),
    ).toEqual(RESULT);
    const [first, second, third] = rig.requests;
    expect(first).toMatchObject({
      role: 'implementer',
      task: 'change',
      model: ACCOUNTS[provider].model.split('/').at(-1),
      effort: 'high',
    });
    expect(first.system).toContain(system[0]);
    expect(first.bytes).toBeLessThan(11_000);
    expect(JSON.stringify(first.body)).toContain(PIXEL.slice(0, 20));
    expect(second.toolResults.join()).toContain('export const a = 1;');
    expect(JSON.stringify(third.body)).not.toContain('Planted');
    expect(third.toolResults.join()).toContain('Ran make.');
    expect(rig.read('src/a.js')).toBe('export const a = 2;\n');
    expect(rig.activity).toContainEqual({ kind: 'edits', text: 'src/a.js' });
    expect(rig.activity).toContainEqual({ kind: 'says', text: 'Handling 429 rate limits: usage limit reached.' });
    expect(total(rig.usage, 'input') + total(rig.usage, 'output') + total(rig.usage, 'cacheRead')).toBe(3750);
    expect(rig.usage.map(({ costUsd }) => costUsd > 0)).toEqual(
      Array(3).fill(provider === 'claude' || provider === 'opencode'),
    );
  });

  test('hands an invalid result back, and takes the mended one', async () => {
    await open(inTurns({ result: { summary: 7 } }, { result: { summary: 'TODO' } }, DONE));
    expect(await rig.call()).toEqual(RESULT);
    expect(rig.requests[2].toolResults.join()).toContain('write a real summary');
  });

  test('takes prose for no result', async () => {
    await open(inTurns({ text: 'All tests pass. {"summary": "Changed."}' }));
    expect(await rig.call()).toMatchObject({ status: 'no-result' });
    expect(rig.requests).toHaveLength(2);
  });

  test("writes nothing outside the role's paths, by our tools or the host's own, and reads no private file", async () => {
    const outside = scratch();
    const write = (path) => ({ name: 'write', input: { path, content: 'x' } });
    await open((request) =>
      inTurns(
        {
          tools: [
            write('new.md'),
            write('src/../other.md'),
            write(join(outside, 'a')),
            write('src/link/b'),
            write('src/fine.js'),
          ],
        },
        { tools: [...OWN_TOOLS[provider](join(rig.cwd, 'src/by-host')), { name: 'read', input: { path: '.env' } }] },
        {
          tools: [
            {
              name: provider === 'claude' ? 'Grep' : 'search',
              input: { pattern: 'PASSWORD|const a', ...(provider === 'claude' && { output_mode: 'content' }) },
            },
          ],
        },
        DONE,
      )(request),
    );
    symlinkSync(outside, join(rig.cwd, 'src/link'));

    expect(await rig.call()).toEqual(RESULT);
    const written = [
      ...['new.md', 'other.md', 'src/by-host', 'src/fine.js'].map((path) => join(rig.cwd, path)),
      join(outside, 'a'),
      join(outside, 'b'),
    ];
    expect(written.filter(existsSync)).toEqual([join(rig.cwd, 'src/fine.js')]);
    expect(rig.requests[1].toolResults.join()).toContain('Your role may not write new.md');
    expect(rig.requests[3].toolResults.join()).toContain('const a');
    expect(rig.requests[3].text).not.toContain('hunter2');
  });

  test('reads, searches and lists nothing outside its folder, by a path or through a link', async () => {
    writeFiles(home, { 'code/unlisted.txt': 'KEY=canary', 'code/key': 'KEY=canary' });
    const outside = join(home, 'code');
    const places = [outside, '~/code', 'src/link', `src/${'../'.repeat(20)}${outside.slice(1)}`];
    const searches = (place) =>
      provider === 'claude'
        ? [
            { name: 'Grep', input: { pattern: 'KEY', path: place, output_mode: 'content' } },
            { name: 'Grep', input: { pattern: 'KEY', glob: `${place}/*`, output_mode: 'content' } },
            { name: 'Glob', input: { pattern: '**/*.txt', path: place } },
            { name: 'Glob', input: { pattern: `${place}/*` } },
          ]
        : [
            { name: 'search', input: { pattern: 'KEY', glob: `${place}/*` } },
            { name: 'list', input: { glob: `${place}/*` } },
          ];
    const tools = [
      ...['src/key', ...places.map((place) => `${place}/key`)].map((path) => ({ name: 'read', input: { path } })),
      ...[...places, 'src'].flatMap(searches),
    ];
    await open(inTurns({ tools }, DONE));
    symlinkSync(outside, join(rig.cwd, 'src/link'));
    symlinkSync(join(outside, 'key'), join(rig.cwd, 'src/key'));

    expect(await rig.call()).toEqual(RESULT);
    expect(rig.requests[1].toolResults).toHaveLength(tools.length);
    expect(rig.requests[1].toolResults.join()).not.toMatch(/canary|unlisted/);
  });

  test('passes on a correction that comes in the middle of the call', async () => {
    await open(({ turn }) => {
      if (turn === 0) rig.corrections.push('Use tabs.');
      if (turn === 1) rig.corrections.push('Keep the name.');
      return turn === 0 ? { tools: [{ name: 'run', input: { command: 'make' } }] } : DONE;
    });
    expect(await rig.call({ mayWrite: undefined })).toEqual(RESULT);
    expect(rig.requests[1].text).toContain('Use tabs.');
    expect(rig.requests[2].text).toContain('Keep the name.');
    expect(rig.requests[0].tools.filter((name) => /(write|edit)$/i.test(name))).toEqual([]);
  });

  test('stops at the spending cap', async () => {
    const make = (target) => ({ tools: [{ name: 'run', input: { command: `make ${target}` } }] });
    await open(inTurns(make('one'), make('two'), ...afterTheEnd, make('more')));
    expect(await rig.call({ withinBudget: () => rig.usage.length < 2 })).toEqual({ status: 'capped' });
    expect(rig.usage).toHaveLength(2);
  });

  const LOOP = ({ turn }) => ({ tools: [{ name: 'run', input: { command: `make ${turn}` } }] });

  test('reaches the cap on a gateway that reports no usage', async () => {
    await open((request) => ({ ...LOOP(request), usage: { input: 0, output: 0 } }));
    const withinBudget = (unreportedUsd) => spendOf(totalSpend(rig.usage)) + unreportedUsd < 0.002;
    expect(await rig.call({ withinBudget, brief: `Task: change\n\n${'word '.repeat(100)}` })).toEqual({
      status: 'capped',
    });
    expect(spendOf(totalSpend(rig.usage))).toBeGreaterThanOrEqual(0.002);
    expect(rig.requests.length).toBeLessThan(20);
  });

  test('stops at the turn limit', async () => {
    await open((request) => (request.turn < 3 ? LOOP(request) : { hang: true }), { config: 'turn-limit: 3' });
    expect(await rig.call()).toEqual({ status: 'out-of-turns' });
    expect(rig.usage.length).toBeLessThanOrEqual(3);
    expect(rig.requests.length).toBeGreaterThanOrEqual(3);
  });

  test('continues a conversation in a later call, counts its spend once, and starts afresh where it is gone', async () => {
    const usage = { input: 1000, output: 50 };
    await open(
      inTurns(
        { tools: [{ name: 'run', input: { command: 'make first' } }], usage },
        { ...DONE, usage },
        ...afterTheEnd,
      ),
    );
    const starts = [];
    const system = ['Be exact.', 'Role: implementer'];
    const next = { system, brief: 'Task: again\n\nOnly what is new.', attachments: [] };
    const folder = join(scratch(), randomUUID());
    const call = (next, kept = folder) => {
      mkdirSync(kept, { recursive: true });
      return rig.call({ conversation: { folder: kept, next, onStart: (continues) => starts.push(continues) } });
    };
    expect([await call(), await call(next), await call(next)]).toEqual([RESULT, RESULT, RESULT]);
    const [second, third] = rig.requests.filter(({ task, turn }) => task === 'again' && turn === 0);
    expect(second.text).toMatch(/Change the constant[^]*Ran make first[^]*Only what is new/);
    expect(second.message).not.toContain('Change the constant');
    expect(third.text.match(/Change the constant|Only what is new/g)).toHaveLength(3);
    expect(total(rig.usage, 'input') + total(rig.usage, 'output')).toBe(6 * 1050);

    expect(await call(next, join(scratch(), randomUUID()))).toEqual(RESULT);
    expect(rig.requests.at(-1).task).toBe('change');
    expect(starts).toEqual([false, true, true, false]);
  });

  test('says at the first 401 how to mend the credentials', async () => {
    await open(() => ({ status: 401 }));
    await expect(rig.call()).rejects.toMatchObject({ hint: expect.stringMatching(/API_KEY|login/) });
  });

  test('reports a 429 as a limit', async () => {
    await open(() => ({ status: 429, retryAfter: 30 }));
    expect(await rig.call()).toMatchObject({ status: 'limited' });
    expect(rig.requests).toHaveLength(1);
  });

  test('gives up on a model that hangs', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    await open(() => {
      vi.advanceTimersByTime(601_000);
      return { hang: true };
    });
    expect(await rig.call()).toEqual({ status: 'no-result', reason: expect.stringContaining('silent for 600 s') });
    expect(rig.requests).toHaveLength(1);
  });

  test('ends the program when the call is cancelled', async () => {
    const cancel = new AbortController();
    let started = [];
    await open(() => {
      started = descendantsOf(process.pid).filter(({ command }) => command.includes(provider));
      cancel.abort(new Error('Cancelled'));
      return { hang: true };
    });
    await expect(rig.call({ signal: cancel.signal })).rejects.toThrow('Cancelled');
    expect(started).not.toEqual([]);
    await expect.poll(() => stillRunning(started), { timeout: 30_000 }).toEqual([]);
  });
}
