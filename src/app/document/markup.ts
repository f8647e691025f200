import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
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
/** What Markdown takes for emphasis in `__init__.py`, a glob or `~5 to ~9`. */
const IS_NO_EMPHASIS = /^(__\w+__|\*+[/.]\S*|~[^~].*)$/s;
const LONGEST_BADGE = 24;

export const wordsOf = (markup: Markup): string =>
  typeof markup === 'string' ? markup : markup.children.map(wordsOf).join('');

export const isDispositionColumn = ({ text }: Tokens.TableCell): boolean => /^\W*disposition\W*$/i.test(text);

function dispositionBadge(words: string): Markup[] {
  if (/^(\(?filled by gate\)?|[—–-])?$/i.test(words)) return [node('span', ['Undecided'], 'badge unset')];
  const [, name = '', note = ''] = /^(.*?)(?:(?:\s[—–-]\s|:\s|\s(?=\())(.*))?$/s.exec(words) ?? [];
  return [node('span', [name], `badge ${dispositionTone(name)}`), ...(note ? [node('small', [note])] : [])];
}

function cellOf(cell: Tokens.TableCell, column: Tokens.TableCell | undefined): Markup {
  const children = markupOf(cell.tokens);
  const words = children.map(wordsOf).join('').trim();
  const name = column?.text ?? '';
  if (column && isDispositionColumn(column)) return node('td', dispositionBadge(words));
  const tone = BADGED_COLUMN.test(name) && words.length <= LONGEST_BADGE && toneOf(words);
  if (tone) return node('td', [node('span', [words.replace(/^[^\p{L}\d]+/u, '')], `badge ${tone}`)]);
  return node('td', children, ID_COLUMN.test(name) ? 'id' : /^(file|path)/i.test(name) ? 'place' : undefined);
}

function tableOf({ header, rows }: Tokens.Table): Markup {
  const titles = header.map(({ text, tokens }) => node(text ? 'th' : 'td', markupOf(tokens)));
  const cells = rows.map((row) => row.map((cell, index) => cellOf(cell, header[index])));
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
    pairs.flatMap(([, label = '', text = '']) => [
      node('dt', [label]),
      node('dd', markupOf(Lexer.lexInline(text.trim()))),
    ]),
  );
}

function markupOfToken(token: MarkedToken): Markup | Markup[] {
  switch (token.type) {
    case 'space':
    case 'def':
      return token.raw.trim() ? node('p', [token.raw]) : [];
    case 'heading':
      return node('h3', markupOf(token.tokens));
    case 'paragraph':
      return labelledLines(token.raw) ?? node('p', markupOf(token.tokens));
    case 'list': {
      const children = token.items.map(({ tokens }) => node('li', markupOf(tokens)));
      return (
        labelledLines(token.raw) ?? { tag: token.ordered ? 'ol' : 'ul', start: token.start || undefined, children }
      );
    }
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table':
      return tableOf(token);
    case 'code':
      return node('pre', [token.text]);
    case 'codespan':
      return node('code', [token.text]);
    case 'strong':
    case 'em':
    case 'del':
      return IS_NO_EMPHASIS.test(token.raw) ? token.raw : node(token.type, markupOf(token.tokens));
    case 'blockquote':
      return node(token.type, markupOf(token.tokens));
    case 'br':
    case 'hr':
      return node(token.type);
    case 'link':
      return !token.raw.startsWith('[') ? token.raw : [...markupOf(token.tokens), ` (${token.href})`];
    case 'html':
      if (/^<br\s*\/?>$/i.test(token.raw)) return node('br');
      return token.block ? node('pre', [token.raw.trimEnd()]) : token.raw;
    case 'text':
      return token.tokens ? markupOf(token.tokens) : token.text;
    case 'escape':
      return token.text;
    default:
      return token.raw;
  }
}

export const markupOf = (tokens: Token[]): Markup[] => tokens.flatMap((token) => markupOfToken(token as MarkedToken));
