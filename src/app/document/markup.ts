import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { cellsOf } from '../../lib/markdown.ts';
import { dispositionTone, toneOf } from './tone.ts';

/** Markdown as a tree of our own tags. It has no attributes for links, sources or handlers, so it can't load or run anything. */
export type Markup = string | { tag: string; class?: string; start?: number; children: Markup[] };

const node = (tag: string, children: Markup[] = [], className?: string): Markup => ({
  tag,
  class: className,
  children,
});

const BADGED_COLUMN = /^(impact|severity|priority|status|check|result|choice|verdict)$/i;
const ID_COLUMN = /^(id|#|date)$/i;
const PLACE_COLUMN = /^(file|path)/i;
const LONGEST_BADGE = 24;

export const wordsOf = (markup: Markup): string =>
  typeof markup === 'string' ? markup : markup.children.map(wordsOf).join('');

export const isDispositionColumn = ({ text }: Tokens.TableCell): boolean => /^\W*disposition\W*$/i.test(text);

/**
 * Agents write code in plain text, where Markdown would drop a `\`, a `*` or brackets. So only code spans and bold
 * words are markup, and every other token is shown as it was written.
 */
function inline(text: string): Markup[] {
  const tokens = Lexer.lexInline(text);
  return tokens.flatMap((token, index): Markup | Markup[] => {
    if (token.type === 'codespan') return node('code', [token.text]);
    const around = `${tokens[index - 1]?.raw.at(-1) ?? ''}${tokens[index + 1]?.raw[0] ?? ''}`;
    const isBold = token.type === 'strong' && /^\*\*[\p{L}\d`]/u.test(token.raw) && !/[\w/]/.test(around);
    return isBold ? node('strong', inline(token.raw.slice(2, -2))) : token.raw;
  });
}

function dispositionBadge(words: string): Markup[] {
  if (/^([*_(]*filled by gate[*_)]*|[—–-])?$/i.test(words)) return [node('span', ['Undecided'], 'badge unset')];
  const [, name = '', note = ''] = /^(.*?)(?:(?:\s[—–-]\s|:\s|\s(?=\())(.*))?$/s.exec(words) ?? [];
  return [node('span', [name], `badge ${dispositionTone(name)}`), ...(note ? [node('small', [note])] : [])];
}

function cellOf(text: string, column: Tokens.TableCell | undefined): Markup {
  // A cell can hold a line break only as `<br>`. With a space before it, an agent is writing about the tag.
  const children = text
    .split(/(?<![\s`])<br\s*\/?>/i)
    .flatMap((line, index) => [...(index > 0 ? [node('br')] : []), ...inline(line)]);
  const words = children.map(wordsOf).join('').trim();
  const name = column?.text ?? '';
  if (column && isDispositionColumn(column)) return node('td', dispositionBadge(words));
  const tone = BADGED_COLUMN.test(name) && words.length <= LONGEST_BADGE && toneOf(words);
  if (tone) return node('td', [node('span', [words.replace(/^[^\p{L}\d]+/u, '')], `badge ${tone}`)]);
  return node('td', children, ID_COLUMN.test(name) ? 'id' : PLACE_COLUMN.test(name) ? 'place' : 'words');
}

/**
 * A row's cells. marked drops those past the header's count, which an unescaped `|` in a cell causes. Here `||` and
 * code spans stay whole, and what is still too many is joined in the first column of prose.
 */
function cellsIn(row: string, header: Tokens.TableCell[]): string[] {
  let cells = cellsOf(row);
  if (cells.length > header.length)
    cells = cellsOf(row.replace(/`[^`]*`|\|\|(?=.)/g, (code) => code.replace(/(?<!\\)\|/g, '\\|')));
  const isProse = ({ text }: Tokens.TableCell) =>
    ![ID_COLUMN, PLACE_COLUMN, BADGED_COLUMN].some((name) => name.test(text));
  const at = Math.max(header.findIndex(isProse), 0);
  const surplus = cells.length - header.length;
  if (surplus > 0) cells.splice(at, surplus + 1, cells.slice(at, at + surplus + 1).join(' | '));
  return header.map((_, index) => cells[index] ?? '');
}

function tableOf({ header, raw }: Tokens.Table): Markup {
  const titles = header.map(({ text }) => node(text ? 'th' : 'td', inline(text)));
  const rows = raw.trim().split('\n').slice(2);
  const cells = rows.map((row) => cellsIn(row, header).map((cell, index) => cellOf(cell, header[index])));
  return node('table', [
    node('thead', [node('tr', titles)]),
    node(
      'tbody',
      cells.map((row) => node('tr', row)),
    ),
  ]);
}

/** Lines that each read `**Label:** text`, as a summary's do. */
function labelledLines(raw: string): Markup | undefined {
  const lines = raw.trim().split(/\n+/);
  const pairs = lines.map((line) => /^(?:[-*]\s+)?\*\*([^*]{1,40}?)(?::\*\*|\*\*:)(.*)$/.exec(line));
  if (!pairs.every((pair) => pair !== null)) return undefined;
  return node(
    'dl',
    pairs.flatMap(([, label = '', text = '']) => [node('dt', [label]), node('dd', inline(text.trim()))]),
  );
}

/** An item of one line is text, even where it begins with `#`, `>` or a number. */
function itemOf({ raw, task, checked, tokens }: Tokens.ListItem): Markup {
  const line = /^\s*\S+[ \t]+(.*)$/.exec(raw.trimEnd())?.[1];
  if (line === undefined) return node('li', markupOf(tokens));
  return node('li', inline(task ? line.replace(/^\[.]/, checked ? '☑' : '☐') : line));
}

function markupOfToken(token: MarkedToken): Markup | Markup[] {
  switch (token.type) {
    case 'space':
      return [];
    case 'heading':
      return node('h3', inline(token.text));
    case 'paragraph':
      // Kairos puts a backslash before an agent's `#`, so that it starts no section.
      return labelledLines(token.raw) ?? node('p', inline(token.text.replace(/^\\(?=#)/gm, '')));
    case 'list':
      // Lines that start with `+` are a diff more often than a list, and a bullet would hide the sign.
      if (token.raw.trimStart().startsWith('+')) return node('pre', [token.raw.trimEnd()]);
      return (
        labelledLines(token.raw) ?? {
          tag: token.ordered ? 'ol' : 'ul',
          start: token.start || undefined,
          children: token.items.map(itemOf),
        }
      );
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table':
      return tableOf(token);
    case 'code':
      return node('pre', [token.text]);
    case 'blockquote':
      return /^\s*>\s/.test(token.raw) ? node('blockquote', markupOf(token.tokens)) : node('p', inline(token.raw));
    case 'hr':
      return node('hr');
    case 'html':
      return node('pre', [token.raw.trimEnd()]);
    case 'text':
      return inline(token.text);
    default:
      return node('p', [token.raw]);
  }
}

export const markupOf = (tokens: Token[]): Markup[] => tokens.flatMap((token) => markupOfToken(token as MarkedToken));

export const markdownOf = (text: string): Markup[] => markupOf(Lexer.lex(text));
