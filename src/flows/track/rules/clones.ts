import { bareCode } from './source.ts';

export interface Passage {
  file: string;
  from: number;
  to: number;
}

const WINDOW = 50;
/** A table or a list of declarations repeats a few kinds of token; logic has many. */
const FEWEST_KINDS = 12;

const KEYWORDS = new Set(
  `if else elif for while do switch case match return yield break continue try catch except finally throw raise new
  await in of not and or def fn func function class const let var import from export`.split(/\s+/),
);

interface Tokens {
  file: string;
  kinds: number[];
  lines: number[];
}

/** A local name counts as any other, so that a copy with renamed variables is still a copy. */
function tokenizer(): (file: string, text: string) => Tokens {
  const numbers = new Map<string, number>();
  return (file, text) => {
    const tokens: Tokens = { file, kinds: [], lines: [] };
    let [line, last] = [1, ''];
    for (const [token] of bareCode(file, text).matchAll(/[\p{L}\p{N}_$]+|[\S\n]/gu)) {
      if (token === '\n') line++;
      if (token === '\n' || token === ';') continue;
      const kind = /^[\p{L}_$]/u.test(token) && last !== '.' && !KEYWORDS.has(token) ? '' : token;
      if (!numbers.has(kind)) numbers.set(kind, numbers.size + 1);
      tokens.kinds.push(numbers.get(kind) ?? 0);
      tokens.lines.push(line);
      last = token;
    }
    return tokens;
  };
}

const BASE = 0x01000193;
const LEAVING = Array.from({ length: WINDOW }).reduce((power: number) => Math.imul(power, BASE), 1);

/** A rolling hash of each stretch of tokens, by where it starts. */
function windowsOf({ kinds }: Tokens): number[] {
  let hash = 0;
  return kinds
    .map((kind, at) => (hash = (Math.imul(hash, BASE) + kind - Math.imul(kinds[at - WINDOW] ?? 0, LEAVING)) | 0))
    .slice(WINDOW - 1);
}

function countsOf(hashes: number[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const hash of hashes) counts.set(hash, (counts.get(hash) ?? 0) + 1);
  return counts;
}

/**
 * Passages that the changed files have gained, each with one that is the same token for token. `before` holds the
 * changed files as they were, and `files` every file as it is. A copy that was reworded is not found.
 */
export function findClones(before: Map<string, string>, files: Map<string, string>): [Passage, Passage][] {
  const tokenize = tokenizer();
  const changed = [...before.keys()].map((file) => tokenize(file, files.get(file) ?? ''));
  const earlier = countsOf([...before].flatMap(([file, text]) => windowsOf(tokenize(file, text))));
  const now = countsOf(changed.flatMap(windowsOf));
  const isGained = (hash: number) => (now.get(hash) ?? 0) > (earlier.get(hash) ?? 0);

  const first = new Map<number, { tokens: Tokens; at: number }>();
  for (const [file, text] of files) {
    if (before.has(file)) continue;
    const tokens = tokenize(file, text);
    windowsOf(tokens).forEach((hash, at) => isGained(hash) && !first.has(hash) && first.set(hash, { tokens, at }));
  }

  const passage = ({ file, lines }: Tokens, at: number, length: number) => ({
    file,
    from: lines[at] ?? 0,
    to: lines[at + length - 1] ?? 0,
  });
  const pairs: [Passage, Passage][] = [];
  for (const tokens of changed) {
    const hashes = windowsOf(tokens);
    for (let at = 0; at < hashes.length; at++) {
      const hash = hashes[at] ?? 0;
      const other = first.get(hash);
      if (!other) {
        if (isGained(hash)) first.set(hash, { tokens, at });
        continue;
      }
      const most = Math.min(tokens.kinds.length - at, other.tokens === tokens ? at - other.at : Infinity);
      let length = 0;
      while (length < most && tokens.kinds[at + length] === other.tokens.kinds[other.at + length]) length++;
      if (length < WINDOW) continue;
      if (new Set(tokens.kinds.slice(at, at + length)).size >= FEWEST_KINDS)
        pairs.push([passage(tokens, at, length), passage(other.tokens, other.at, length)]);
      at += length - 1;
    }
  }
  return pairs;
}
