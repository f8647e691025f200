import { lintSource } from '@secretlint/core';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { isTestPath } from '../../lib/test-paths.ts';
import { git, tryGit } from '../../workspace/git.ts';
import type { Repo } from '../../lib/repo.ts';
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
  /(?:secret|passw(?:or)?d|token|api[_-]?key|access[_-]?key)\w{0,20}["']?\s*(?::=|[:=])\s*["']?([\w+/=-]{20,200})(?:["']|$)/gi;
const PLACEHOLDER = /example|sample|dummy|fake|test|change|your|xxxx|placeholder|0123|1234|abcd/i;

const LARGEST_SEARCHED = 100 * 2 ** 20;
const LONGEST_KEY_LINES = 200;
const BATCH_LENGTH = 2 ** 21;
/** A long line is searched in pieces, which overlap by more than the longest private key. */
const PIECE = { length: 2 ** 15, overlap: 2 ** 13 };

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

async function secretsOn(lines: Line[]): Promise<Draft[]> {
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
    ({ file, text }) =>
      [...text.matchAll(ASSIGNED)].some(([, value = '']) => looksRandom(value)) &&
      !isIllustration(file) &&
      !LOCKFILE.test(file),
  );
  return [...known, ...assigned.map((at) => secret(at, 'a random value under the name of a credential'))];
}

/** Searches many lines in one call, since the library keeps a growing record of its calls. */
async function search(lines: Iterable<Line>): Promise<Draft[]> {
  const found: Draft[][] = [];
  let batch: Line[] = [];
  let length = 0;
  for (const line of lines) {
    for (let start = 0; start < line.text.length; start += PIECE.length) {
      const text = line.text.slice(start, start + PIECE.length + PIECE.overlap);
      batch.push({ ...line, text });
      if ((length += text.length) < BATCH_LENGTH) continue;
      found.push(await secretsOn(batch));
      [batch, length] = [[], 0];
    }
  }
  return [...found.flat(), ...(batch.length > 0 ? await secretsOn(batch) : [])];
}

/** Credentials on added lines. The evidence never repeats them. */
export const secretsIn = ({ files }: Change): Promise<Draft[]> =>
  search(
    files.flatMap((file) => [
      ...newLines(file.path, file.after?.split('\n') ?? [], (_, line) => addedLines(file).has(line)),
    ]),
  );

/** Credentials are ASCII, so without its zero bytes a binary file or UTF-16 text shows them too. */
async function linesOfBlob(repo: Repo, id: string): Promise<string[] | undefined> {
  if (Number(await git(repo.root, ['cat-file', '-s', id])) > LARGEST_SEARCHED) return undefined;
  const { stdout } = await tryGit(repo.root, ['cat-file', 'blob', id]);
  return stdout.toString('latin1').replaceAll('\0', '').split('\n');
}

/** The new lines of a file. A private key with any new line counts whole, since it is known by its first and last. */
function* newLines(file: string, lines: string[], isNew: (text: string, line: number) => boolean): Iterable<Line> {
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    if (/-----BEGIN [A-Z ]*PRIVATE KEY/.test(lines[start] ?? ''))
      end += Math.max(
        0,
        lines.slice(start, start + LONGEST_KEY_LINES).findIndex((text) => text.includes('-----END ')),
      );
    const block = lines.slice(start, end);
    if (block.some((text, index) => isNew(text, start + index + 1)))
      yield* block.map((text, index) => ({ file, line: start + index + 1, text: text.trim() }));
  }
}

/** The same for the files that the other audits don't read, one at a time: large ones and binary ones. */
export async function secretsInUnread(repo: Repo, { files, base, head }: Change): Promise<Draft[]> {
  const found: Draft[][] = [];
  for (const { path: file, after } of files) {
    const [old, now] = [base.entries.get(file), head.entries.get(file)];
    if (after !== '' || !now?.mode.startsWith('100')) continue;
    const lines = await linesOfBlob(repo, now.id);
    const known = new Set(lines && old?.mode.startsWith('100') ? await linesOfBlob(repo, old.id) : []);
    const evidence = `This file is over ${LARGEST_SEARCHED / 2 ** 20} MB, too large to search for secrets. Keep it out of git, or in Git LFS.`;
    found.push(
      lines
        ? await search(newLines(file, lines, (text) => !known.has(text)))
        : [{ kind: 'secret', file, line: 1, subject: '(size)', evidence }],
    );
  }
  return found.flat();
}
