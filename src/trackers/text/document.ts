import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { MENTION } from './inert.ts';

export interface Mark {
  type: string;
  attrs?: { href?: string };
}

/** A node of the Atlassian Document Format. Posted text takes this form first, whichever markup it ends in. */
export interface Node {
  type: string;
  text?: string;
  marks?: Mark[];
  attrs?: Record<string, string | number>;
  content?: Node[];
}

/** What a service would act on or swallow: a mention, a quick action, or a word such as `Array<string>`. */
const LIVE_WORDS = `${MENTION.source}|^/[\\w/@.-]*\\w|(?<!\\w)\\w{0,40}<[A-Za-z/][^<>\\n]{0,80}>+`;
const LIVE = new RegExp(`(${LIVE_WORDS})`, 'm');

/** Adds bare URLs: a service would link one, and take the opening backtick of a following code span into the link. */
const LIVE_OUTSIDE_LINK = new RegExp(`((?:[a-z]{1,8}://|www\\.)\\S*|${LIVE_WORDS})`, 'im');

const textNode = (text: string, marks: Mark[]): Node => ({ type: 'text', text, ...(marks.length > 0 && { marks }) });

/** In ADF, code goes with a link and with no other mark. */
const asCode = (marks: Mark[] = []) => [...marks.filter(({ type }) => type === 'link'), { type: 'code' }];

const withMark = (marks: Mark[], mark: Mark) =>
  marks.some(({ type }) => type === mark.type) ? marks : [...marks, mark];

function spans(tokens: Token[], marks: Mark[]): Node[] {
  return (tokens as MarkedToken[]).flatMap((token): Node[] => {
    switch (token.type) {
      case 'strong':
      case 'em':
      case 'del':
        return spans(token.tokens, withMark(marks, { type: token.type === 'del' ? 'strike' : token.type }));
      case 'codespan':
        return [textNode(token.text, asCode(marks))];
      case 'br':
        return [{ type: 'hardBreak' }];
      case 'link':
      case 'image': {
        // An image becomes a link, so that reading a comment fetches nothing.
        const href = /^https?:/i.test(token.href) && URL.parse(token.href)?.href;
        if (!href) return [textNode(token.raw, marks)];
        const linked = withMark(marks, { type: 'link', attrs: { href } });
        return token.text ? spans(token.tokens, linked) : [textNode(href, linked)];
      }
      case 'text':
        return token.tokens ? spans(token.tokens, marks) : [textNode(token.text, marks)];
      case 'escape':
        return [textNode(token.text, marks)];
      default:
        return [textNode(token.raw, marks)];
    }
  });
}

function joined(nodes: Node[]): Node[] {
  const all: Node[] = [];
  for (const node of nodes) {
    const last = all.at(-1);
    if (last?.text && node.text && JSON.stringify(last.marks) === JSON.stringify(node.marks)) last.text += node.text;
    else if (node.text !== '') all.push(node);
  }
  return all;
}

/** The text on either side of a new code span is checked again, since it now starts or ends at a new place. */
function withLiveWordsAsCode(text: string, marks: Mark[]): Node[] {
  const parts = text.split(marks.some(({ type }) => type === 'link') ? LIVE : LIVE_OUTSIDE_LINK);
  if (parts.length > 1)
    return parts.flatMap((part, index) =>
      index % 2 === 1 ? textNode(part, asCode(marks)) : withLiveWordsAsCode(part, marks),
    );
  return text
    .split('\n')
    .flatMap((line, index) => [...(index > 0 ? [{ type: 'hardBreak' }] : []), textNode(line, marks)]);
}

function inert(nodes: Node[]): Node[] {
  const parts = joined(nodes).flatMap((node) => {
    const { text, marks = [] } = node;
    return !text || marks.some(({ type }) => type === 'code') ? node : withLiveWordsAsCode(text, marks);
  });
  return joined(parts);
}

const inline = (tokens: Token[], marks: Mark[] = []) => inert(spans(tokens, marks));

const paragraph = (content: Node[]): Node => ({ type: 'paragraph', content });

function list({ ordered, start, items }: Tokens.List): Node {
  const content = items.map(({ tokens, task, checked }) => {
    const children = blocks(tokens, true);
    if (children[0]?.type !== 'paragraph') children.unshift(paragraph([]));
    if (task) children[0]?.content?.unshift(textNode(checked ? '☑ ' : '☐ ', []));
    return { type: 'listItem', content: children };
  });
  return ordered ? { type: 'orderedList', attrs: { order: Number(start) }, content } : { type: 'bulletList', content };
}

function table({ header, rows }: Tokens.Table): Node {
  const row = (cells: Tokens.TableCell[], type: string) => ({
    type: 'tableRow',
    content: cells.map(({ tokens }) => ({ type, content: [paragraph(inline(tokens))] })),
  });
  return { type: 'table', content: [row(header, 'tableHeader'), ...rows.map((cells) => row(cells, 'tableCell'))] };
}

function codeBlock(text: string, language = ''): Node {
  const attrs = /^[\w+#-]+$/.test(language) && language !== 'suggestion' ? { attrs: { language } } : {};
  return { type: 'codeBlock', ...attrs, content: text ? [textNode(text, [])] : [] };
}

/** Inside a list or a quote, ADF allows only paragraphs, lists and code. */
function blocks(tokens: Token[], nested: boolean): Node[] {
  return (tokens as MarkedToken[]).flatMap((token): Node[] => {
    switch (token.type) {
      case 'space':
      case 'checkbox':
        return [];
      case 'heading':
        if (nested) return [paragraph(inline(token.tokens, [{ type: 'strong' }]))];
        return [{ type: 'heading', attrs: { level: token.depth }, content: inline(token.tokens) }];
      case 'paragraph':
      case 'text':
        return [paragraph(inline(token.tokens?.filter(({ type }) => type !== 'checkbox') ?? [token]))];
      case 'code':
        return [codeBlock(token.text, token.lang)];
      case 'list':
        return [list(token)];
      case 'blockquote': {
        const content = blocks(token.tokens, true);
        return nested || content.length === 0 ? content : [{ type: 'blockquote', content }];
      }
      case 'table':
        return [nested ? codeBlock(token.raw.trim()) : table(token)];
      case 'hr':
        return nested ? [] : [{ type: 'rule' }];
      default:
        return [paragraph(inert([textNode(token.raw.trim(), [])]))];
    }
  });
}

/** Parses Markdown into blocks that trigger no mention or quick action, and keep every word. HTML becomes text. */
export function parseDocument(markdown: string): Node[] {
  const text = markdown.replace(/\r\n?/g, '\n').replace(/(?![\n\t])\p{Cc}/gu, '');
  // The lexer recurses once for each level, and nobody writes this deep on purpose.
  const isTooDeep = /^(?:[ \t]{0,8}(?:>|[-*+] |\d{1,9}[.)] )){40}/m.test(text);
  return isTooDeep ? [codeBlock(text)] : blocks(new Lexer({ gfm: true }).lex(text), false);
}
