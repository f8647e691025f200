import { existsSync, mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { worktreesDirectory } from '../../lib/paths.ts';
import { baseEnvironment, findProgram, programFolders } from '../commands/environment.ts';
import { quote } from '../commands/quote.ts';
import { type Access, openShell } from '../commands/shell.ts';
import { removePaths } from '../disk.ts';
import { under } from './home.ts';

// Things that test suites need and a sandbox may deny. `kairos doctor` tries each on the user's own machine.

const node = (program: string) => `${quote(process.execPath)} -e ${quote(program)}`;

const WATCH = `process.chdir(process.env.TMPDIR); fs.watch('.', () => process.exit(0));
  setInterval(() => fs.writeFileSync('watched', ''), 100); setTimeout(() => { throw new Error('No change was seen'); }, 10000);`;
const SOCKET = `const name = process.env.TMPDIR + '/socket'; net.createServer(() => process.exit(0)).listen(name, () => net.connect(name));`;
const LIST_PARENTS = `for (let folder = process.cwd(); folder !== '/'; ) fs.readdirSync((folder = path.dirname(folder)));`;
const ATTACH =
  'class A { public static void main(String[] a) throws Exception { com.sun.tools.attach.VirtualMachine.attach("" + ProcessHandle.current().pid()).detach(); } }';

const CERTIFICATE = `sed '/END CERTIFICATE/q' /etc/ssl/cert.pem > root.pem && security verify-cert -L -l -c root.pem -r root.pem`;

function chromium(): string | undefined {
  const downloaded = under(
    join(homedir(), 'Library/Caches/ms-playwright'),
    '*/*/chrome-headless-shell */*/headless_shell',
  );
  return [...downloaded, '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'].find((path) =>
    existsSync(path),
  );
}

/** Shell commands, by what each shows to work. */
function trials(): Record<string, string | false | undefined> {
  const browser = chromium();
  const onMac = {
    'a JVM attaching to itself, as Mockito does':
      findProgram('java') &&
      `cd "$TMPDIR" && echo ${quote(ATTACH)} > A.java && java -Djdk.attach.allowAttachSelf A.java`,
    'starting Chromium':
      browser &&
      `${quote(browser)} --headless --no-sandbox --disable-background-networking --user-data-dir="$TMPDIR/browser" --dump-dom about:blank`,
    'checking a certificate, as installs of Go and Python packages do': CERTIFICATE,
  };
  return {
    'making temporary files': 'rm "$(mktemp)" && touch /tmp/doctor-$$ && rm /tmp/doctor-$$',
    "listing the worktree's parent folders, as Bun does": node(LIST_PARENTS),
    'watching files': node(WATCH),
    'listening on a socket, as tsx does': node(SOCKET),
    ...(process.platform === 'darwin' && onMac),
  };
}

/** What works on this machine and fails in the sandbox, and what the sandbox should hide and does not. */
export async function sandboxFaults(): Promise<string[]> {
  const shell = openShell(undefined);
  mkdirSync(worktreesDirectory(), { recursive: true });
  const cwd = realpathSync(mkdtempSync(join(worktreesDirectory(), 'trial-')));
  const run = (script: string, access?: Partial<Access>) =>
    shell.run({
      script,
      cwd,
      temporary: shell.temporaryFolder(),
      env: baseEnvironment(cwd),
      programs: programFolders(),
      timeoutMs: 30_000,
      signal: shell.signal,
      mask: (line) => line,
      access: access && {
        writable: [cwd],
        readOnly: [],
        readable: [],
        hosts: [],
        services: [],
        otherPrograms: [process.execPath],
        ...access,
      },
    });
  try {
    const faults: string[] = [];
    for (const [what, command] of Object.entries(trials())) {
      if (!command) continue;
      const { exitCode, output } = await run(command, { installs: command === CERTIFICATE });
      if (exitCode !== 0 && (await run(command)).exitCode === 0)
        faults.push(`${what} fails in the sandbox: ${output.trim().split('\n').at(-1)}`);
    }
    const logins = join(homedir(), 'Library/Application Support');
    if (process.platform === 'darwin' && (await run(`ls ${quote(logins)}`, {})).exitCode === 0)
      faults.push(`commands can read ${logins}`);
    return faults;
  } finally {
    await shell.close();
    await removePaths([cwd]);
  }
}
