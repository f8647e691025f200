import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import { parseEnv } from 'node:util';
import { readText } from '../lib/files.ts';
import type { Settings } from '../settings/settings.ts';
import { isFile } from './disk.ts';
import { tryGit } from './git.ts';
import type { Repo } from '../lib/repo.ts';

const MASK = '[masked]';
const SECRET_NAME = /pass|pwd|secret|token|key|credential|auth|salt|private|dsn/i;
/** Values that are not masked: flags, local addresses and stock passwords are common in ordinary output and code. */
const ORDINARY =
  /^(true|false|none|null|dev(elopment)?|production|test(ing)?|pass(word)?|secret|changeme|example|root|admin|user|guest|postgres|mysql|\d{3}|local|(https?:\/\/)?(localhost|127\.0\.0\.1)(:\d+)?\/?)$/i;
const LONG_ENOUGH = 8;

type Variable = [name: string, value: string];

function linesOf(path: string): string[] {
  if (!existsSync(path) || !statSync(path).isFile()) return [];
  return (readText(path) ?? '').split(/\r\n?|\n/).map((line) => line.trim());
}

export function variablesIn(path: string): Variable[] {
  return Object.entries(parseEnv(linesOf(path).join('\n'))).map(([name, value]) => [name, value ?? '']);
}

/** Values that a dotenv parser drops but `cat` shows: values that are commented out, overridden or hold a `#`, JSON, a key's lines. */
function valuesAsTyped(path: string): Variable[] {
  return linesOf(path).flatMap((line): Variable[] => {
    if (/^[\w+/]{20,}=*$/.test(line)) return [['key', line]];
    const [, name, value] = /^[#\s]*(?:export\s+)?"?([\w.-]+)(?:\s*=|":)\s*["']?(.+?)["']?,?$/.exec(line) ?? [];
    return name && value ? [[name, value]] : [];
  });
}

export function namedVariables(settings: Settings): Variable[] {
  return settings
    .get('env-vars')
    .flatMap((name): Variable[] => (process.env[name] === undefined ? [] : [[name, process.env[name]]]));
}

export function givenVariables(repo: Repo, settings: Settings): Variable[] {
  const files = settings.get('env-files').map((file) => join(repo.root, file));
  return [...files.flatMap(variablesIn), ...files.flatMap(valuesAsTyped), ...namedVariables(settings)];
}

/** The parts of a variable that are a credential, as typed and as they appear in a URL. */
function credentialsOf([name, value]: Variable): string[] {
  const inUrl = /:\/\/[^/:@\s]*:([^\s]+)@/.exec(value)?.[1];
  const plain = [...(SECRET_NAME.test(name) ? value.split('\n') : []), ...(inUrl ? [inUrl, unescape(inUrl)] : [])];
  return plain
    .filter((text) => text.length >= 3 && !ORDINARY.test(text))
    .flatMap((text) => [text, encodeURIComponent(text), JSON.stringify(text).slice(1, -1)]);
}

function replacing(values: string[]): (text: string) => string {
  const longestFirst = [...new Set(values)].sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((masked, value) => masked.replaceAll(value, MASK), text);
}

export function masking(variables: Variable[]): (line: string) => string {
  const long = variables
    .flatMap(([, value]) => value.split('\n'))
    .filter((text) => text.length >= LONG_ENOUGH && !ORDINARY.test(text));
  return replacing([...long, ...variables.flatMap(credentialsOf)]);
}

/** Credentials that the repo does not hold already. */
export async function privateValues(repo: Repo, settings: Settings): Promise<string[]> {
  const values = new Set(
    givenVariables(repo, settings)
      .flatMap(credentialsOf)
      .filter((text) => text.length >= LONG_ENOUGH),
  );
  if (values.size === 0) return [];
  const args = ['grep', '--no-color', '--no-line-number', '--no-column', '-hoIF', '-f', '-', 'HEAD'];
  const committed = (await tryGit(repo.root, args, { input: [...values].join('\n') })).stdout.toString();
  return [...values].filter((value) => !committed.includes(value));
}

export function holdsAny(path: string, values: string[]): boolean {
  if (values.length === 0 || !isFile(path)) return false;
  const content = readFileSync(path);
  return values.some((value) => content.includes(value));
}

export function maskInFile(path: string, values: string[]): void {
  if (!holdsAny(path, values)) return;
  // Latin-1 carries every other byte through unchanged.
  const mask = replacing(values.map((value) => Buffer.from(value).toString('latin1')));
  writeFileSync(path, mask(readFileSync(path, 'latin1')), 'latin1');
}
