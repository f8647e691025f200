import { spawn } from 'node:child_process';
import { lintSource } from '@secretlint/core';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { Repo } from '../../lib/repo.ts';
import { isTestPath } from '../../lib/test-paths.ts';
import { git } from '../../workspace/git.ts';
import type { Change, ChangedFile } from '../change/change.ts';
import type { Draft } from '../findings.ts';

const LOCKFILE = /(^|\/)([\w-]+\.lock|[\w-]+-lock\.\w+|go\.sum)$/;
const ASSIGNED =
  /(?:secret|passw(?:or)?d|token|api[_-]?key|access[_-]?key)\w{0,20}["']?[ \t]*(?::=|[:=])[ \t]*["']?([\w+/=-]{20,200})(?:["']|[ \t]*$)/gim;
const PLACEHOLDER = /example|sample|dummy|fake|test|change|your|xxxx|placeholder|0123|1234|abcd/i;
const LARGEST_SEARCHED = 100 * 2 ** 20;
/** Text is searched in pieces, which overlap by more than the longest private key. */
const [PIECE, OVERLAP] = [2 ** 16, 2 ** 13];
/** The library keeps a growing record of its calls, so each call gets many pieces. */
const BATCH = 2 ** 20;

// Without the rule that obeys comments, a comment can't hide a token.
const config = {
  rules: rules
    .filter(({ meta }) => !meta.id.endsWith('filter-comments'))
    .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } })),
};

/** Some text of a file, and the line on which it starts. */
type Piece = { file: ChangedFile; line: number; text: string };

const isIllustration = (path: string) =>
  isTestPath(path) || /\.(mdx?|rst|example|sample)$|(^|\/)(docs?|examples?)\//.test(path);

function looksRandom(value = ''): boolean {
  const switches = value.match(/\d(?=[a-z])|[a-z](?=\d)/gi)?.length ?? 0;
  return switches >= 4 && new Set(value).size >= 11 && !PLACEHOLDER.test(value);
}

/** Credentials are ASCII, so without its zero bytes a binary file or UTF-16 text shows them too. */
async function* piecesOf(file: ChangedFile, chunks: Iterable<string> | AsyncIterable<string>): AsyncIterable<Piece> {
  let [line, text] = [1, ''];
  for await (const chunk of chunks) {
    text += chunk.replaceAll('\0', '').replaceAll('\r', '');
    for (; text.length > PIECE + OVERLAP; text = text.slice(PIECE)) {
      yield { file, line, text: text.slice(0, PIECE + OVERLAP) };
      line += text.slice(0, PIECE).split('\n').length - 1;
    }
  }
  yield { file, line, text };
}

async function matchesIn(pieces: Piece[]): Promise<(Piece & { what: string })[]> {
  const content = pieces.map(({ text }) => text).join('\n');
  const source = { content, filePath: 'added.txt', ext: '.txt', contentType: 'text' } as const;
  const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
  // Some of the library's ranges end before the secret does.
  const textAt = (start: number, end: number) =>
    content.slice(start, end) + /^\S*/.exec(content.slice(end, end + 80))?.join();
  const known = messages.map(
    ({ ruleId, range }) => [range[0], textAt(...range), ruleId.replace(/.*rule-/, '')] as const,
  );
  const assigned = [...content.matchAll(ASSIGNED)].filter(([, value]) => looksRandom(value));
  return [...known, ...assigned.map(({ index, 0: text }) => [index, text, ''] as const)].flatMap(
    ([start, text, rule]) => {
      let at = start;
      const piece = pieces.find((each) => at <= each.text.length || ((at -= each.text.length + 1), false));
      if (!piece) return [];
      const [{ file }, lines] = [piece, piece.text.slice(0, at).split('\n')];
      const isLocal = /@(localhost|127\.|[\w.]*example\.)/.test(text) || /^\s*(\/\/|#|\*)/.test(lines.at(-1) ?? '');
      const isHarmless = rule
        ? /basicauth|connection-string/.test(rule) && (isLocal || isIllustration(file.path))
        : isIllustration(file.path) || LOCKFILE.test(file.path);
      const what = rule || 'a random value under the name of a credential';
      return isHarmless ? [] : { file, line: piece.line + lines.length - 1, text, what };
    },
  );
}

/** Credentials that the base's version of a file lacks. With a `repo`, large and binary files are streamed from it. */
export async function secretsIn({ files, base, head }: Change, repo?: Repo): Promise<Draft[]> {
  const blobOf = (file: ChangedFile, side: 'before' | 'after') => {
    const entry = (side === 'before' ? base : head).entries.get(file.path);
    return file[side] === '' && entry?.mode.startsWith('100') ? entry.id : undefined;
  };
  function read(file: ChangedFile, side: 'before' | 'after'): AsyncIterable<Piece> {
    const id = blobOf(file, side);
    const stream = repo && id && spawn('git', ['cat-file', 'blob', id], { cwd: repo.root }).stdout;
    return piecesOf(file, stream ? stream.setEncoding('latin1') : [file[side] ?? '']);
  }
  const drafts: Draft[] = [];
  const found: Awaited<ReturnType<typeof matchesIn>> = [];
  const batch: Piece[] = [];
  for (const file of files) {
    const id = blobOf(file, 'after');
    const isTooLarge = repo && id && Number(await git(repo.root, ['cat-file', '-s', id])) > LARGEST_SEARCHED;
    const evidence = `This file is over ${LARGEST_SEARCHED / 2 ** 20} MB, too large to search for secrets. Keep it out of git, or in Git LFS.`;
    if (isTooLarge) drafts.push({ kind: 'secret', file: file.path, line: 1, subject: '(size)', evidence });
    for await (const piece of isTooLarge ? [] : read(file, 'after')) {
      batch.push(piece);
      if (batch.reduce((sum, { text }) => sum + text.length, 0) > BATCH)
        found.push(...(await matchesIn(batch.splice(0))));
    }
  }
  found.push(...(await matchesIn(batch)));
  for (const file of new Set(found.map((match) => match.file))) {
    let fresh = found.filter((match) => match.file === file);
    for await (const old of read(file, 'before')) fresh = fresh.filter(({ text }) => !old.text.includes(text));
    // The evidence never repeats the secret.
    for (const { line, what } of fresh) {
      const evidence = `This line adds what looks like a secret (${what}). Take it out, and revoke it if it is real.`;
      drafts.push({ kind: 'secret', file: file.path, line, subject: `(secret) ${line}`, evidence });
    }
  }
  return drafts;
}
