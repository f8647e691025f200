import { once } from 'node:events';
import { spawnOwned } from '../../src/lib/processes.ts';
import { ACCOUNTS } from '../../test/hosts/accounts.ts';
import { openRig } from '../../test/hosts/rig.ts';
import { CLAUDE, needSandbox } from '../../test/support/programs.ts';
import { median, milliseconds } from '../timing.ts';

const REPEATS = 7;
const PROMPT = 'Task: change';

/** Each host's own command for one prompt without a terminal, with its default prompt and tools, and no sandbox. */
const BARE = {
  claude: (model) => [CLAUDE, '-p', PROMPT, '--model', model],
  codex: (model) => ['codex', 'exec', '--model', model, PROMPT],
  opencode: (model) => ['opencode', 'run', '--title', 'Bench', '--model', model, PROMPT],
  gemini: (model) => ['gemini', '--model', model, '-p', PROMPT],
};

const QUIET = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  GEMINI_CLI_TRUST_WORKSPACE: 'true',
  GEMINI_CLI_NO_RELAUNCH: 'true',
  OPENCODE_PURE: '1',
};

async function runBare(provider, cwd) {
  const [program, ...args] = BARE[provider](ACCOUNTS[provider].model);
  const child = spawnOwned(program, args, { cwd, env: { ...process.env, ...QUIET } });
  child.stdin.end();
  child.stderr.resume();
  let printed = '';
  child.stdout.on('data', (chunk) => (printed += chunk));
  await once(child, 'close');
  if (!printed.includes('Changed.')) throw new Error(`${program} gave no answer: ${printed}`);
}

async function measure(provider) {
  ACCOUNTS[provider].install();
  const rig = await openRig(provider, ({ role }) =>
    role ? { result: { summary: 'Changed.' } } : { text: 'Changed.' },
  );
  const extra = [];
  const ours = [];
  try {
    // The first round fills each program's caches.
    for (let round = 0; round <= REPEATS; round++) {
      const bare = await milliseconds(() => runBare(provider, rig.cwd));
      const time = await milliseconds(async () => {
        if ((await rig.call()).status !== 'result') throw new Error(`No result from ${provider}.`);
      });
      if (round > 0) ours.push(time);
      if (round > 0) extra.push(time - bare);
    }
  } finally {
    await rig.close();
  }
  const bytes = (isOurs) => rig.requests.findLast(({ role, turn }) => turn === 0 && Boolean(role) === isOurs).bytes;
  return [
    { measure: `${provider}: a call of one reply`, value: median(ours), unit: 'ms' },
    { measure: `${provider}: that, less the bare host's own command`, value: median(extra), unit: 'ms', atMost: 50 },
    { measure: `${provider}: first request, over the bare host's`, value: bytes(true) / bytes(false), unit: 'x' },
  ];
}

export default async function hosts() {
  needSandbox();
  const rows = [];
  for (const provider of Object.keys(ACCOUNTS)) rows.push(...(await measure(provider)));
  return rows;
}
