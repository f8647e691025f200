import { fenced } from '../../lib/markdown.ts';
import type { Node } from './document.ts';
import { withoutClosing } from './inert.ts';

type Escape = (text: string) => string;

const EMPHASIS: Record<string, string> = { strong: '**', em: '*', strike: '~~' };

function codeSpan(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const ticks = '`'.repeat(longest + 1);
  return longest > 0 ? `${ticks} ${text} ${ticks}` : `${ticks}${text}${ticks}`;
}

function span(node: Node, escape: Escape): string {
  const { type, text, marks = [], attrs = {} } = node;
  if (type === 'hardBreak') return '  \n';
  if (type === 'date') return new Date(Number(attrs.timestamp)).toISOString().slice(0, 10);
  // Mentions, emoji, statuses and cards keep their words in an attribute.
  if (text === undefined) return String(attrs.text ?? attrs.url ?? attrs.shortName ?? attrs.alt ?? '');
  const isCode = marks.some((mark) => mark.type === 'code');
  const words = isCode ? text : text.trim();
  if (!words) return text;
  let marked = isCode ? codeSpan(words) : escape(words);
  for (const mark of marks) marked = `${EMPHASIS[mark.type] ?? ''}${marked}${EMPHASIS[mark.type] ?? ''}`;
  const href = marks.find((mark) => mark.type === 'link')?.attrs?.href;
  if (href === words && !/[`|<>]/.test(href)) marked = `<${href}>`;
  else if (href)
    marked = `[${marked}](${href.replace(/[()`\\|]/g, (character) => `%${character.charCodeAt(0).toString(16)}`)})`;
  return text.replace(words, () => marked);
}

const indented = (lead: string, text: string) =>
  lead + text.replace(/\n(?=.)/g, `\n${' '.repeat(Math.max(4, lead.length))}`);

function block(node: Node, escape: Escape): string {
  const { type, content = [], attrs = {} } = node;
  const inline = () => content.map((child) => span(child, escape)).join('');
  const children = (between = '\n\n') => content.map((child) => block(child, escape)).join(between);
  switch (type) {
    case 'paragraph':
      return inline();
    case 'heading':
      return `${'#'.repeat(Number(attrs.level))} ${inline().replaceAll('\n', ' ')}`;
    case 'codeBlock':
      return fenced(content.map(({ text }) => text).join('')).replace('\n', `${attrs.language ?? ''}\n`);
    case 'rule':
      return '---';
    case 'blockquote':
    case 'panel':
      return children().replace(/^/gm, '> ');
    case 'bulletList':
      return content.map((item) => indented('- ', block(item, escape))).join('\n');
    case 'orderedList':
      return content
        .map((item, index) => indented(`${Number(attrs.order ?? 1) + index}. `, block(item, escape)))
        .join('\n');
    case 'taskList':
    case 'decisionList':
      return children('\n');
    case 'taskItem':
      return `- [${attrs.state === 'DONE' ? 'x' : ' '}] ${inline()}`;
    case 'decisionItem':
      return `- ${inline()}`;
    case 'table': {
      const cell = (of: Node) => block(of, escape).replace(/\s+/g, ' ').replaceAll('|', '\\|');
      const [header = [], ...rows] = content.map((row) => (row.content ?? []).map(cell));
      return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
    }
    case 'media':
      return `(attached: ${attrs.alt ?? 'a file'})`;
    default:
      return [attrs.title, content.length > 0 ? children() : span(node, escape)].filter(Boolean).join('\n\n');
  }
}

/** After this, the only markup is what the blocks asked for, so that a code span is one in every parser. */
function escaped(text: string): string {
  return text
    .replace(/[\\`*[\]]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|~(?=~)|^[#>+=]|(?<=^[|:\s]{0,20})-|!$/g, '\\$&')
    .replace(/^(\d+)([.)])(?= )/, '$1\\$2')
    .replace(/&(?=#?\w+;)/g, '&amp;')
    .replace(/<(?=[^\s\d=])/g, '&lt;');
}

/** For posting. GitLab does not see every code block as one, so a quick action inside one is moved off the margin. */
export function toMarkdown(blocks: Node[]): string {
  const markdown = blocks.map((node) => block(node, escaped)).join('\n\n');
  return withoutClosing(markdown).replace(/^\/[a-z_]+(?=\s|$)/gim, ' $&');
}

/** For agents: a Jira description with its words as they were typed. */
export function readableMarkdown(blocks: Node[]): string {
  return blocks.map((node) => block(node, (text) => text)).join('\n\n');
}
