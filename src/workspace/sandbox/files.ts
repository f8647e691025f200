import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import type { FilesystemConfig } from '@anthropic-ai/sandbox-runtime';
import { readText } from '../../files.ts';
import { stateDirectory, worktreesDirectory } from '../../paths.ts';
import { isWithin, realPath } from '../disk.ts';
import type { Repo } from '../repo.ts';

export interface FileAccess {
  writable: string[];
  /** Exceptions inside the writable folders. */
  readOnly: string[];
  /** Exceptions to what is hidden. */
  readable: string[];
  /** Folders of programs. They stay readable, with the libraries beside them. */
  programs: string[];
}

const CREDENTIALS = `
  .ssh .gnupg .netrc .git-credentials .password-store .vault-token .pgpass .my.cnf .env
  .aws .azure .kube .docker/config.json .terraform.d .terraformrc .oci .s3cfg .boto .databrickscfg
  .npmrc .yarnrc.yml .bunfig.toml .pypirc .pip .gem/credentials .cargo/credentials .cargo/credentials.toml
  .m2/settings-security.xml .gradle/gradle.properties .composer/auth.json .cache/huggingface/token
  .claude .claude.json .codex .gemini .cursor .copilot .kairos-cfg
  .bash_history .zsh_history .psql_history .bashrc .bash_profile .profile .zshrc .zshenv .zprofile
  .mozilla .local/share/keyrings .local/share/opencode .local/share/uv/credentials
  Library/Keychains Library/Cookies Library/Preferences/pnpm`;

const CONFIG_CREDENTIALS = `
  gh hub glab-cli git/credentials gcloud op doctl rclone sops containers/auth.json github-copilot
  pip pypoetry/auth.toml uv pnpm/rc anthropic claude opencode fish google-chrome chromium`;

/** Tools need these, and most people keep no login in them. */
const SETTINGS_WITH_LOGINS = ['.yarnrc', '.m2/settings.xml'];
const LOGIN = /_auth|token|passw|passphrase|secret|httpHeaders|:\/\/[^/\s]*@/i;

export const configHome = (): string => process.env.XDG_CONFIG_HOME || join(homedir(), '.config');

function credentialFiles(): string[] {
  const under = (folder: string, names: string) =>
    names
      .trim()
      .split(/\s+/)
      .map((name) => join(folder, name));
  const moved =
    /^(CLAUDE_CONFIG_DIR|CODEX_HOME|GH_CONFIG_DIR|KUBECONFIG|GNUPGHOME|npm_config_userconfig|\w+_CREDENTIALS(_FILE)?|\w+_TOKEN_FILE)$/i;
  const named = Object.entries(process.env).flatMap(([name, path = '']) =>
    moved.test(name) && isAbsolute(path) ? path : [],
  );
  const logins = SETTINGS_WITH_LOGINS.map((name) => join(homedir(), name)).filter((path) =>
    LOGIN.test(readText(path) ?? ''),
  );
  return [...under(homedir(), CREDENTIALS), ...under(configHome(), CONFIG_CREDENTIALS), ...logins, ...named];
}

/** The folders where sockets live, and every other socket that is open now. */
function machineSockets(): string[] {
  if (process.platform !== 'linux') return [];
  const open = readText('/proc/net/unix')?.match(/(?<= )\/.*$/gm) ?? [];
  const known = [
    process.env.SSH_AUTH_SOCK,
    process.env.DOCKER_HOST?.replace('unix://', ''),
    process.env.XDG_RUNTIME_DIR,
  ];
  return ['/tmp', '/run', '/var/run', '/mnt/wsl', '/mnt/wslg', ...open, ...known.map((path) => path ?? '')].filter(
    (path) => isAbsolute(path) && !isWithin('/dev', path),
  );
}

/** The library reads brackets and stars as a pattern. `?` matches them. */
const literally = (path: string) => path.replace(/[[\]*]/g, '?');

const existing = (paths: string[]) => [...new Set(paths.filter((path) => existsSync(path)).map(realPath))];

export function fileRules(repo: Repo | undefined, access: FileAccess): FilesystemConfig {
  // The checkout holds ignored files such as `.env`, and its git directory the journals and the remotes' tokens.
  const checkout = repo ? [repo.gitDirectory, ...(isWithin(repo.root, realPath(homedir())) ? [] : [repo.root])] : [];
  const writable = existing(access.writable);
  const opened = existing([...access.readable, ...(repo ? [join(repo.gitDirectory, 'objects')] : [])]);
  const own = [stateDirectory(), worktreesDirectory()];
  const hidden = existing([...credentialFiles(), ...machineSockets(), ...own, ...checkout]).filter(
    (path) => ![...opened, ...writable].some((folder) => isWithin(folder, path)),
  );
  const toolchains = existing(
    access.programs.flatMap((folder) => (/\/\.?bin$/.test(folder) ? [dirname(folder), folder] : folder)),
  );
  const harmless = (folder: string) => ![...hidden, ...writable].some((path) => isWithin(folder, path));
  // Containers often have the home folder in /tmp. What is hidden inside it stays hidden.
  const home = existing([homedir()]).filter((path) => path.startsWith('/tmp/'));
  // The library makes all of a readable folder read-only, but gives back a writable one that is hidden within it.
  const covered = writable.filter((path) => home.some((folder) => path !== folder && isWithin(folder, path)));
  return {
    allowWrite: writable,
    denyWrite: access.readOnly,
    denyRead: [...hidden, ...covered].map(literally),
    // On macOS, leave to write a folder is no leave to read it.
    allowRead: [...home, ...writable, ...opened, ...toolchains.filter(harmless)].map(literally),
  };
}
