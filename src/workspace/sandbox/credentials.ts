import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { readText } from '../../lib/files.ts';
import { isFile } from '../disk.ts';
import { configHome, entriesOf, existing, namedBy, under } from './home.ts';
import { cargoHome, gradleHome } from './toolchains.ts';

const IN_HOME = `
  .ssh .gnupg .netrc .git-credentials .password-store .vault-token .pgpass .my.cnf .env
  .aws .azure .kube .docker/config.json .terraform.d .terraformrc .oci .s3cfg .boto .databrickscfg
  .npmrc .yarnrc.yml .bunfig.toml .pypirc .pip .m2/settings-security.xml .composer/auth.json
  .claude .claude.json .codex .gemini .cursor .copilot .kairos-cfg
  .bash_history .zsh_history .psql_history .bashrc .bash_profile .profile .zshrc .zshenv .zprofile
  .mozilla .local/share/keyrings .local/share/opencode .local/share/uv/credentials
  Library/Keychains Library/Cookies Library/Preferences/pnpm`;

const IN_CONFIG = `
  gh hub glab-cli git/credentials gcloud op doctl rclone sops containers/auth.json github-copilot
  pip pypoetry/auth.toml uv pnpm/rc anthropic claude opencode fish google-chrome chromium`;

const MOVED =
  /^(CLAUDE_CONFIG_DIR|CODEX_HOME|GH_CONFIG_DIR|KUBECONFIG|GNUPGHOME|npm_config_userconfig|\w+_CREDENTIALS(_FILE)?|\w+_TOKEN_FILE)$/i;

/** Known logins. They stay hidden where a link or a variable puts them outside the home folder, or `readable` opens it. */
export function knownCredentials(): string[] {
  return [
    ...under(homedir(), IN_HOME),
    ...under(configHome(), IN_CONFIG),
    ...under(cargoHome(), 'credentials credentials.toml'),
    ...under(gradleHome(), 'gradle.properties'),
    ...namedBy(MOVED),
  ];
}

const IN_TOOLCHAIN = `
  .git/config activate postactivate .npmrc .condarc .netrc credentials credentials.toml credentials.json auth.json auth.toml token stored_tokens
  vars pip.conf etc/npmrc conda-meta/state corefx/cryptography cache/vcs
  versions/*/pip.conf versions/*/etc/npmrc versions/node/*/etc/npmrc installs/*/*/etc/npmrc installs/*/*/pip.conf
  node-versions/*/installation/etc/npmrc tools/image/node/*/etc/npmrc envs/*/conda-meta/state envs/*/.condarc`;

/** Where toolchains keep logins among their own files. */
export function credentialsIn(toolchain: string): string[] {
  const looksSecret = (path: string) => /^(\.env|secrets?(\.(?!py$)|$))|\.key$/.test(basename(path));
  return [...under(toolchain, IN_TOOLCHAIN), ...entriesOf(toolchain).filter(looksSecret)];
}

const LOGIN = /_auth|token|passw|passphrase|secret|api.?key|_key\b|authorization/i;

function withoutLoginLines(text: string): string {
  const lines = text.replace(/(?<=:\/\/)[^/\s]*@/g, '').split('\n');
  return lines.filter((line) => !LOGIN.test(line)).join('\n');
}

/** Maven finds its downloads by the names of the mirrors and repositories, so those stay. */
const withoutMavenLogins = (text: string) =>
  text.replace(/<(servers|proxies|properties)>.*?<\/\1>|<!--.*?-->|(?<=:\/\/)[^/\s<]*@/gs, '');

/** In a script, dropping a line could unbalance its braces, so the line's strings are emptied. */
const withoutGradleLogins = (text: string) =>
  text
    .replace(/(?<=:\/\/)[^/\s]*@/g, '')
    .replace(/^.*(passw|token|secret|key|bearer|\bvalue\b).*$/gim, (line) => line.replace(/(["']).*?\1/g, '""'));

/** Cargo's and mise's settings can set variables and hold scripts, with any value in them. */
function withoutTomlLogins(text: string): string {
  try {
    const kept = Object.entries(parse(text)).filter(([table]) => !/^(env|vars|tasks|hooks)$/.test(table));
    return withoutLoginLines(stringify(Object.fromEntries(kept)));
  } catch {
    return '';
  }
}

/** Settings files that tools need and that may hold a login, each with the text that commands see in its place. */
export function settingsWithoutLogins(toolchains: string[]): Record<string, string> {
  const macConfig = join(homedir(), 'Library/Application Support');
  const kinds: [string[], (text: string) => string][] = [
    [
      [
        ...under(homedir(), '.yarnrc .asdfrc .gemrc'),
        ...[configHome(), macConfig].map((folder) => join(folder, 'go/env')),
      ],
      withoutLoginLines,
    ],
    [[...under(cargoHome(), 'config config.toml'), ...under(configHome(), 'mise/config.toml')], withoutTomlLogins],
    [under(gradleHome(), 'init.gradle init.gradle.kts init.d/*'), withoutGradleLogins],
    [
      [
        ...under(homedir(), '.m2/settings.xml .m2/toolchains.xml'),
        ...toolchains.flatMap((folder) => under(folder, 'conf/settings.xml maven/*/conf/settings.xml')),
      ],
      withoutMavenLogins,
    ],
  ];
  return Object.fromEntries(
    kinds.flatMap(([paths, clean]) =>
      paths.filter(isFileOrLinkToOne).map((path) => [path, clean(readText(path) ?? '')]),
    ),
  );
}

const isFileOrLinkToOne = (path: string) => existing([path]).some(isFile);

const PUBLIC_GIT_SETTINGS =
  /^(user\.(name|email)|init\.defaultbranch|core\.(autocrlf|eol)|safe\.directory|filter\.lfs\.\w+|lfs\.storage)$/;

/** Git's own sections, and those of tools that keep a key there. Hooks keep their settings in others. */
const NOT_FOR_HOOKS =
  /^(core(?!\.whitespace$)|remote|url|https?|credential|include(if)?|filter|diff|merge|branch|submodule|extensions|alias|gpg|commit|sendemail|imap|lfs|transcrypt|git-crypt)\./;

type GitSetting = [key: string, value: string];

function gitConfigText(settings: GitSetting[]): string {
  const lines = settings.map(([key, value]) => {
    const [, section, subsection, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/.exec(key) ?? [];
    return `[${section}${subsection ? ` ${JSON.stringify(subsection)}` : ''}]\n${name} = ${JSON.stringify(value)}\n`;
  });
  return lines.join('');
}

/** Tests that make repos need the user's identity. The rest of their git settings can hold tokens. */
export const publicGitConfig = (settings: Iterable<GitSetting>): string =>
  gitConfigText([...settings].filter(([key]) => PUBLIC_GIT_SETTINGS.test(key)));

/** The git settings that a hook may read, such as the patterns of git-secrets, without any that looks like a login. */
export function hooksGitConfig(settings: GitSetting[]): string {
  const isLogin = ([key, value]: GitSetting) =>
    /(token|password|secret|key|auth|pat)$/i.test(key) || /:\/\/[^/\s]*@|^(?=.*\d)[\w+/=-]{24,}$/.test(value);
  const isWanted = (setting: GitSetting) =>
    setting[0].startsWith('secrets.') || !(NOT_FOR_HOOKS.test(setting[0]) || isLogin(setting));
  return gitConfigText(settings.filter(isWanted));
}
