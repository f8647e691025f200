import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { KEYS } from '../src/settings/keys/index.ts';

export const PAGE = join(import.meta.dirname, '../docs/settings.md');
const FOLDER = join(import.meta.dirname, '../src/settings/keys');
const WHO = { project: 'Anyone', confirmed: '†', personal: '‡' };
const HEADER = '| Key | Type | Default | Set by | Meaning |\n| --- | --- | --- | --- | --- |\n';

function comments() {
  const source = readdirSync(FOLDER).map((file) => readFileSync(join(FOLDER, file), 'utf8'));
  const found = source.join('\n').matchAll(/^ {2}\/\*\*(.*?)\*\/\n {2}'?([^':\n]+)'?:/gms);
  return new Map([...found].map(([, text, name]) => [name, text.replace(/\s*\n\s*\*?/g, '').trim()]));
}

function shown(value) {
  if (typeof value === 'boolean') return value ? '`yes`' : '`no`';
  return value === undefined || Array.isArray(value) ? '' : `\`${value}\``;
}

/** The settings page, with its table of keys written anew from the source. */
export function settingsPage() {
  const about = comments();
  const rows = Object.entries(KEYS).map(([name, { fallback, trust }]) => {
    const parts = /^(.+?)\. (.+?)\.(?: Default: (.+)\.)?$/.exec(about.get(name) ?? '');
    if (!parts) throw new Error(`The setting ${name} needs a comment with its type and what it does.`);
    const [, type, meaning, described] = parts;
    return `| \`${name}\` | ${type} | ${described ?? shown(fallback)} | ${WHO[trust]} | ${meaning} |\n`;
  });
  return readFileSync(PAGE, 'utf8').replace(/^\| Key .*\n(\|.*\n)*/m, () => HEADER + rows.join(''));
}
