import { Lexer, type MarkedToken, type Tokens } from 'marked';
import { UsageError } from '../../lib/errors.ts';

type Reason = 'ticked' | 'struck out' | 'comment' | 'heading' | 'quote or code';

export interface Backlog {
  requests: string[];
  /** The text that has words and is no request, by reason. */
  leftOut: Partial<Record<Reason, string[]>>;
}

type LeaveOut = (why: Reason, text: string) => void;

const LIST_MARK = /^[ \t]*(?:[-*+•]|\d+[.)])(?:[ \t]+|$)/;
const OPEN_BOX = /^\[ ?\](?:\s+|$)/;
const TICKED_BOX = /^\[ ?[x✓✔] ?\](?![(:])/i;
const CANCELLED_BOX = /^\[[-~]\]\s/;
const STRIKE = /~~[\s\S]+?~~|(?<![\w~])~[^\s~](?:[^~\n]*[^\s~])?~(?![\w/~])|<(del|s|strike)>[\s\S]*?<\/\1>/i;
/** What may stand before an item's own words: a box, `#12`, a label such as `P1:` or `[ui]`, an emoji. */
const ONLY_LABELS = /^(?:[^\p{L}\p{N}]|#\d+(?!\d)|\[[^\][]{0,12}\]|(?<![\p{L}\p{N}])[\p{L}\p{N}]{1,12}\**:)*$/u;
/** `#12` is an issue, and `#urgent fix the login` a request with a tag. */
const LOOSE_HEADING = /^(?:##.*|#[^\s\d]\S*|\*\*[^*]+\*\*:?)$/;
const FRONT_MATTER = /^---\n[\w-]+:.*\n(?:(?:[\w-]+:|[ \t]|- ).*\n)*---$/m;
const INSIDE_COMMENT = '(?:(?!<!--|-->)[\\s\\S])*?';
/** Code comes first, since marks in it are text. */
const CODE_OR_HIDDEN = new RegExp(
  [
    '(?<code>^[ \\t]*(```|~~~)[\\s\\S]*?^[ \\t]*\\2|`[^`\\n]*`)',
    '(?<=^[ \\t]*)<!--[\\s\\S]*?(?:-->[ \\t]*|(?![\\s\\S]))',
    // In the middle of a line, `<!--` may be what a request is about. It takes in further lines only if `-->` ends one.
    `<!--(?:(?:(?!<!--).)*?-->|${INSIDE_COMMENT}-->(?=[ \\t]*$))[ \\t]*`,
    '(?<strike>(?<=^[ \\t]*)(?:~~(?!~)(?:[^~\\n]|\\n(?!\\n))*~~|<(del|s|strike)>[\\s\\S]*?</\\4>).*)',
  ].join('|'),
  'gm',
);

const hasWord = (text: string) => /[\p{L}\p{N}]/u.test(text);
const blocksOf = (markdown: string) => new Lexer().blockTokens(markdown, []) as MarkedToken[];

/** A strike right at the start cancels a request, unless it corrects one word, as in `~~Friday~~ Monday: ship it`. */
function isStruck(words: string): boolean {
  const strike = STRIKE.exec(words);
  if (!strike || strike.index > 40 || !ONLY_LABELS.test(words.slice(0, strike.index))) return false;
  const [after = ''] = words.slice(strike.index + strike[0].length).split('\n', 1);
  return /\s|#\d/.test(strike[0]) || !hasWord(after.replace(/\(.*\)/, ''));
}

/** Markdown ends a comment or a strike at the edge of a list item. People mean it to go on to its closing mark. */
function withoutHidden(text: string, path: string, leaveOut: LeaveOut): string {
  return text.replace(CODE_OR_HIDDEN, (found: string, code?: string, _fence?, strike?: string, _tag?, offset = 0) => {
    if (code || (strike && !isStruck(strike))) return found;
    if (!strike && !found.includes('-->')) {
      const line = text.slice(0, offset).split('\n').length;
      throw new UsageError(`${path}:${line}: This <!-- is never closed.`, 'Add -->, or put it in backticks.');
    }
    leaveOut(strike ? 'struck out' : 'comment', found.replace(/^<!--|-->\s*$/g, ''));
    return '';
  });
}

/** Makes each unindented line start a block, where Markdown would join it to the one above. */
function oneBlockPerLine(text: string): string {
  // A list copied from a web page has no-break spaces around its marks.
  const lines = text.replace(/^[-*+•#\d.)[\]x \t\xa0]+/gim, (marks) => marks.replaceAll('\xa0', ' ')).split('\n');
  const indent = /^[ \t]*/.exec(lines.find((line) => line.trim()) ?? '')?.[0] ?? '';
  const isAllIndented = lines.every((line) => line.startsWith(indent) || !line.trim());
  return lines
    .map((line) => (isAllIndented ? line.slice(indent.length) : line).replace(/^[ \t]*(?=\[[ x-]?\]\s)/i, '$&- '))
    .map((line, index, all) => {
      const above = all[index - 1] ?? '';
      // Three dashes are as often a divider between requests, unless a list follows.
      const leadsList = LIST_MARK.test(all[index + 1] || all[index + 2] || '');
      const isUnderline = (leadsList ? /^(=+|-{3,})\s*$/ : /^(=+|-{4,})\s*$/).test(line) && !LIST_MARK.test(above);
      if (/^(\s|$)/.test(line) || isUnderline || (line.startsWith('|') && above.startsWith('|'))) return line;
      // After "- ", two spaces are enough to put a line under the item, whatever its own mark was.
      return `\n${line.replace(LIST_MARK, '- ')}`;
    })
    .join('\n');
}

const wordsOf = ({ raw }: Tokens.ListItem) => raw.replace(LIST_MARK, '').trim();
const closedAs = (words: string) =>
  TICKED_BOX.test(words) ? 'ticked' : CANCELLED_BOX.test(words) || isStruck(words) ? 'struck out' : undefined;
const subitemsOf = ({ tokens }: Tokens.ListItem) =>
  (tokens as MarkedToken[]).flatMap((token) => (token.type === 'list' ? token.items : []));

/** The open boxes below a ticked item, which are work of their own. Striking an item out cancels all below it. */
function openBoxesUnder(closed: Tokens.ListItem, leaveOut: LeaveOut): Tokens.ListItem[] {
  const words = wordsOf(closed);
  const why = closedAs(words);
  if (why) leaveOut(why, why === 'ticked' ? (words.split('\n', 1)[0] ?? '') : words);
  if (why === 'struck out') return [];
  return subitemsOf(closed).flatMap((item) =>
    OPEN_BOX.test(wordsOf(item)) && !closedAs(wordsOf(item)) ? item : openBoxesUnder(item, leaveOut),
  );
}

/** An item's text, with the items under it that are still open. */
function linesOf(item: Tokens.ListItem, leaveOut: LeaveOut): string[] {
  return (item.tokens as MarkedToken[]).flatMap((token) => {
    if (token.type === 'checkbox') return [];
    if (token.type === 'code') return token.raw.trimEnd();
    if (token.type !== 'list') return token.raw.split('\n').flatMap((line) => line.trim() || []);
    return openItems(token.items, leaveOut).flatMap((sub) => {
      const mark = (LIST_MARK.exec(sub.raw)?.[0] ?? '').trim();
      const box = OPEN_BOX.test(wordsOf(sub)) ? ' [ ]' : '';
      return `${mark}${box} ${textOf(sub, leaveOut)}`;
    });
  });
}

const textOf = (item: Tokens.ListItem, leaveOut: LeaveOut) => linesOf(item, leaveOut).join('\n').replace(OPEN_BOX, '');

const openItems = (items: Tokens.ListItem[], leaveOut: LeaveOut) =>
  items.flatMap((item) => (closedAs(wordsOf(item)) ? openBoxesUnder(item, leaveOut) : item));

function requestsInLines(text: string, leaveOut: LeaveOut): string[] {
  return text.split('\n').flatMap((line) => {
    const words = line.replace(LIST_MARK, '').trim();
    const why = closedAs(words) ?? (LOOSE_HEADING.test(words) || words.startsWith('# ') ? 'heading' : undefined);
    if (why) leaveOut(why, words);
    return why ? [] : words.replace(OPEN_BOX, '');
  });
}

function requestsIn(block: MarkedToken, next: MarkedToken | undefined, leaveOut: LeaveOut): string[] {
  const skip = (why: Reason, text: string) => (leaveOut(why, text), []);
  switch (block.type) {
    case 'list':
      return openItems(block.items, leaveOut).map((item) => textOf(item, leaveOut));
    case 'heading':
      return skip('heading', block.text);
    case 'blockquote':
      return skip('quote or code', block.text);
    case 'code':
      return block.codeBlockStyle ? requestsInLines(block.text, leaveOut) : skip('quote or code', block.text);
    case 'table':
      return block.rows.flatMap((cells) => {
        const row = cells.map(({ text }) => text).join(' | ');
        const why = cells.map(({ text }) => closedAs(text)).find(Boolean);
        return why ? skip(why, row) : row;
      });
    case 'html':
      return requestsInLines(block.raw.replace(/<summary>.*?<\/summary>|^\s*(<[^<>]*>\s*)+$/gm, ''), leaveOut);
    case 'def':
      if (block.href === '#' || block.href === '') return skip('comment', block.title ?? '');
      return URL.canParse(block.href) ? [] : [block.raw.trim()];
    default: {
      const introducesList = next?.type === 'list' && /^.*:$/.test(block.raw.trim());
      return introducesList ? skip('heading', block.raw) : requestsInLines(block.raw, leaveOut);
    }
  }
}

/** Reads one request a line, or a Markdown list with one request an item. `path` names the file in errors. */
export function parseBacklog(text: string, path: string): Backlog {
  const leftOut: Backlog['leftOut'] = {};
  const leaveOut: LeaveOut = (why, words) => {
    if (hasWord(words)) (leftOut[why] ??= []).push(words.trim());
  };
  const body = text.replace(FRONT_MATTER, (found, offset) => (offset === 0 ? '' : found));
  const blocks = blocksOf(oneBlockPerLine(withoutHidden(body, path, leaveOut))).filter(({ type }) => type !== 'space');
  const requests = blocks.flatMap((block, index) => requestsIn(block, blocks[index + 1], leaveOut));
  return { requests: requests.filter(hasWord), leftOut };
}
