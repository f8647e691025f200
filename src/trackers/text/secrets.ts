import type { Settings } from '../../settings/settings.ts';
import type { Repo } from '../../lib/repo.ts';
import { givenVariables, masking, privateValues } from '../../workspace/secrets.ts';

const MASK = '[masked]';
const HOLDS_SECRET = /(TOKEN|SECRET|PASSWORD|(API|ACCESS|PRIVATE)_?KEY)$/i;
const ASSIGNED =
  /(?<=(?:(?:secret|passw(?:or)?d|token|(?:api|access)[_-]?key)\w{0,20}["'`]?\s{0,3}[:=]\s{0,3}["'`]?|Bearer |Basic ))(?=[\w+/=.-]{0,40}\d)[\w+/=.-]{16,}/gi;
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[^]*?(-----END [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----|$)/g;
/** Every known shape is a long word or an address. Most short texts have neither, and need no scanner. */
const MAY_HOLD_SHAPE = /\S{16}|:\/\//;

async function knownShapesIn(content: string): Promise<(readonly [number, number])[]> {
  if (!MAY_HOLD_SHAPE.test(content)) return [];
  const [{ lintSource }, { rules }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
  ]);
  const config = {
    rules: rules
      .filter(({ meta }) => !meta.id.endsWith('filter-comments'))
      .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } })),
  };
  const source = { content, filePath: 'post.txt', contentType: 'text' as const };
  const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
  return messages.map(({ range }) => range).sort(([a], [b]) => a - b);
}

/** The text without these values, the secrets of this shell, or anything that looks like one. */
async function without(text: string, variables: [name: string, value: string][]): Promise<string> {
  const inShell = Object.entries(process.env).flatMap(([name, value = '']): [string, string][] =>
    HOLDS_SECRET.test(name) && value.length >= 8 ? [[name, value]] : [],
  );
  const rest = masking([...variables, ...inShell])(text)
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

/** For what is posted. No value of the project's env files is left in it. */
export const withoutSecrets = (text: string, repo: Repo, settings: Settings): Promise<string> =>
  without(text, givenVariables(repo, settings));

/** For words in a commit. Of the env files only the credentials go, since the rest may be the project's own words. */
export async function credentialMask(repo: Repo, settings: Settings): Promise<(text: string) => Promise<string>> {
  const variables = (await privateValues(repo, settings)).map((value): [string, string] => ['secret', value]);
  return (text) => without(text, variables);
}
