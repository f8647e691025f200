import { lintSource } from '@secretlint/core';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { isTestPath } from '../../rules/test-paths.ts';
import { addedLines, type Change } from '../change/change.ts';
import type { Draft } from '../findings.ts';

interface Line {
  file: string;
  line: number;
  text: string;
}

const LOCKFILE = /(^|\/)([\w-]+\.lock|[\w-]+-lock\.\w+|go\.sum)$/;
const PASSWORD_IN_ADDRESS = /basicauth|connection-string/;
const ASSIGNED =
  /(?:secret|passw(?:or)?d|token|api[_-]?key|access[_-]?key)\w{0,20}["']?\s*(?::=|[:=])\s*["']?([\w+/=-]{20,200})(?:["']|$)/i;
const PLACEHOLDER = /example|sample|dummy|fake|test|change|your|xxxx|placeholder|0123|1234|abcd/i;

// Without the rule that obeys comments, a comment can't hide a token.
const config = {
  rules: rules
    .filter(({ meta }) => !meta.id.endsWith('filter-comments'))
    .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } })),
};

const isIllustration = (path: string) =>
  isTestPath(path) || /\.(mdx?|rst|example|sample)$|(^|\/)(docs?|examples?)\//.test(path);

function looksRandom(value: string): boolean {
  const switches = value.match(/\d(?=[a-z])|[a-z](?=\d)/gi)?.length ?? 0;
  return switches >= 4 && new Set(value).size >= 11 && !PLACEHOLDER.test(value);
}

const secret = ({ file, line }: Line, what: string): Draft => ({
  kind: 'secret',
  file,
  line,
  subject: `(secret) ${line}`,
  evidence: `This line adds what looks like a secret (${what}). Take it out, and revoke it if it is real.`,
});

/** Credentials on added lines. The evidence never repeats them. */
export async function secretsIn({ files }: Change): Promise<Draft[]> {
  const lines = files
    .filter(({ path }) => !LOCKFILE.test(path))
    .flatMap((file) => [...addedLines(file)].map(([line, text]) => ({ file: file.path, line, text })));
  // One call for all files: the library keeps a growing record of its calls.
  const content = lines.map(({ text }) => text).join('\n');
  const { messages } = await lintSource({
    source: { content, filePath: 'added.txt', ext: '.txt', contentType: 'text' },
    options: { config, noPhysicFilePath: true },
  });
  const known = messages.flatMap(({ ruleId, loc }) => {
    const at = lines[loc.start.line - 1];
    const isHarmless =
      at &&
      PASSWORD_IN_ADDRESS.test(ruleId) &&
      (isIllustration(at.file) || /@(localhost|127\.|[\w.]*example\.)|^(\/\/|#|\*)/.test(at.text));
    return at && !isHarmless ? secret(at, ruleId.replace(/.*rule-/, '')) : [];
  });
  const assigned = lines.filter(
    ({ file, text }) => !isIllustration(file) && looksRandom(ASSIGNED.exec(text)?.[1] ?? ''),
  );
  return [...known, ...assigned.map((at) => secret(at, 'a random value under the name of a credential'))];
}
