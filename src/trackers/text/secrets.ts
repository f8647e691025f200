import { lintSource } from '@secretlint/core';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { Settings } from '../../settings/settings.ts';
import type { Repo } from '../../workspace/repo.ts';
import { givenVariables, masking } from '../../workspace/secrets.ts';

const MASK = '[masked]';
const HOLDS_SECRET = /(TOKEN|SECRET|PASSWORD|(API|ACCESS|PRIVATE)_?KEY)$/i;
const ASSIGNED =
  /(?<=(?:(?:secret|passw(?:or)?d|token|(?:api|access)[_-]?key)\w{0,20}["'`]?\s{0,3}[:=]\s{0,3}["'`]?|Bearer |Basic ))(?=[\w+/=.-]{0,40}\d)[\w+/=.-]{16,}/gi;
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[^]*?(-----END [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----|$)/g;
const ALLOWS_NO_EXCEPTION = rules.filter(({ meta }) => !meta.id.endsWith('filter-comments'));

async function knownShapesIn(content: string): Promise<(readonly [number, number])[]> {
  const config = {
    rules: ALLOWS_NO_EXCEPTION.map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } })),
  };
  const source = { content, filePath: 'post.txt', contentType: 'text' as const };
  const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
  return messages.map(({ range }) => range).sort(([a], [b]) => a - b);
}

/** The text without the secrets of this shell and of the project's env files, or anything that looks like one. */
export async function withoutSecrets(text: string, repo: Repo, settings: Settings): Promise<string> {
  const inShell = Object.entries(process.env).flatMap(([name, value = '']): [string, string][] =>
    HOLDS_SECRET.test(name) && value.length >= 8 ? [[name, value]] : [],
  );
  const rest = masking([...givenVariables(repo, settings), ...inShell])(text)
    .replace(PRIVATE_KEY, MASK)
    .replace(ASSIGNED, MASK);
  let masked = '';
  let from = 0;
  for (const [start, end] of await knownShapesIn(rest)) {
    if (start >= from) masked += rest.slice(from, start) + MASK;
    from = Math.max(from, end);
  }
  return masked + rest.slice(from);
}
