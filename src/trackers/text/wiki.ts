import type { Node } from './document.ts';

const EMPHASIS: Record<string, [string, string]> = {
  strong: ['*', '*'],
  em: ['_', '_'],
  strike: ['-', '-'],
  code: ['{{', '}}'],
};

/** Markup stays live inside `{{ }}`, so code is escaped like any other text. Two backslashes would be a line break. */
function escaped(text: string): string {
  return text
    .replaceAll('\\', '&#92;')
    .replace(/[{}[\]|!*^~]|\?(?=\?)|(?<![A-Za-z0-9])[_+-]|[_+-](?![A-Za-z0-9])|^#/g, '\\$&')
    .replace(/^(h[1-6]|bq)\./, '$1&#46;');
}

function span({ type, text = '', marks = [] }: Node): string {
  if (type === 'hardBreak') return '\n';
  const words = text.trim();
  if (!words) return text;
  let marked = escaped(words);
  for (const [open, close] of marks.map((mark) => EMPHASIS[mark.type] ?? ['', ''])) marked = `${open}${marked}${close}`;
  const href = marks.find((mark) => mark.type === 'link')?.attrs?.href;
  return text.replace(words, () => (href ? `[${marked}|${href.replace(/[[\]|{}]/g, encodeURIComponent)}]` : marked));
}

function block({ type, content = [], attrs = {} }: Node, bullets = ''): string {
  const children = (marks = bullets) => content.map((child) => block(child, marks)).join('\n');
  switch (type) {
    case 'paragraph':
      return content.map(span).join('');
    case 'heading':
      return `h${attrs.level}. ${content.map(span).join('')}`;
    case 'codeBlock':
      return `{noformat}\n${(content[0]?.text ?? '').replace(/\{(?=noformat)|\[(?=~)/gi, '$& ')}\n{noformat}`;
    case 'rule':
      return '----';
    case 'blockquote':
      return `{quote}\n${children()}\n{quote}`;
    case 'bulletList':
    case 'orderedList':
      return children(bullets + (type === 'bulletList' ? '*' : '#'));
    case 'listItem':
      return `${bullets} ${children()}`;
    case 'tableRow': {
      const bar = content[0]?.type === 'tableHeader' ? '||' : '|';
      return bar + content.map((cell) => `${block(cell) || ' '}${bar}`).join('');
    }
    default:
      return children();
  }
}

/** Jira Data Center's markup. */
export const toWiki = (blocks: Node[]): string => blocks.map((node) => block(node)).join('\n\n');

/** Headings, lists, bold and code as Markdown, which is enough to find a section. Agents read the rest as it is. */
export function fromWiki(text: string): string {
  const parts = text.replaceAll('\r', '').split(/\{(?:code|noformat)(?::[^}\n]*)?\}/);
  const prose = (part: string) =>
    part
      // People also type Markdown's heading, which would otherwise be a numbered item.
      .replace(/^(#+) (?!KAIROS Pipeline)/gim, (_, marks: string) => `${'   '.repeat(marks.length - 1)}1. `)
      .replace(/^h([1-6])\. */gm, (_, level: string) => `${'#'.repeat(Number(level))} `)
      .replace(/(?<![\w*\\])\*(?![\s*])([^*\n]{1,200})\*(?![\w*])/g, '**$1**')
      .replace(/\{\{(.{1,200}?)\}\}/g, '`$1`');
  return parts.map((part, index) => (index % 2 === 0 ? prose(part) : `\n\`\`\`\n${part.trim()}\n\`\`\`\n`)).join('');
}
