import { createScanner, findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';

// jsonc-parser's `modify` reformats neighbouring entries and drops their comments, so these edits are written by hand.

type Keys = (string | number)[];

const endOf = ({ offset, length }: Node) => offset + length;
const spliced = (text: string, from: number, to: number, part = '') => text.slice(0, from) + part + text.slice(to);
const lineEndOf = (text: string) => (text.includes('\r\n') ? '\r\n' : '\n');
const indentAt = (text: string, offset: number) =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
const stepOf = (text: string) => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';

function nodeAt(text: string, keys: Keys): Node | undefined {
  const root = parseTree(text, [], { allowTrailingComma: true });
  return root && findNodeAtLocation(root, keys);
}

const rendered = (text: string, value: unknown, indent: string) =>
  JSON.stringify(value, null, stepOf(text)).replaceAll('\n', lineEndOf(text) + indent);

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** Adds a last member to an object or a list, after the comments that are there. */
function append(text: string, parent: Node, key: string | number, value: unknown): string {
  const last = parent.children?.at(-1);
  const end = text.slice(0, endOf(parent) - 1).trimEnd().length;
  const isOneLine = !text.slice(parent.offset, endOf(parent)).includes('\n');
  const outer = indentAt(text, parent.offset);
  const indent = last ? indentAt(text, last.offset) : outer + stepOf(text);
  const name = typeof key === 'string' ? `${JSON.stringify(key)}: ` : '';
  const member =
    last && isOneLine
      ? ` ${name}${JSON.stringify(value)}`
      : `${lineEndOf(text)}${indent}${name}${rendered(text, value, indent)}`;
  if (!last) return spliced(text, end, end, member + (isOneLine ? lineEndOf(text) + outer : ''));
  if (commaAfter(text, last) !== undefined) return spliced(text, end, end, `${member},`);
  return spliced(spliced(text, end, end, member), endOf(last), endOf(last), ',');
}

/** Sets a value, and makes the parents that it lacks. An index past a list's end adds an item. */
export function withValue(text: string, keys: Keys, value: unknown): string {
  const node = nodeAt(text, keys);
  if (node) return spliced(text, node.offset, endOf(node), rendered(text, value, indentAt(text, node.offset)));
  const [key, above] = [keys.at(-1), keys.slice(0, -1)];
  if (key === undefined) return text.replace(/[^\n]$/, '$&\n') + rendered(text, value, '') + lineEndOf(text);
  const parent = nodeAt(text, above);
  if (parent) return append(text, parent, key, value);
  return withValue(text, above, typeof key === 'string' ? { [key]: value } : [value]);
}

/** Takes a value out, with each parent that held nothing else, not even a comment. */
export function withoutValue(text: string, keys: Keys): string {
  const node = nodeAt(text, keys);
  const member = node?.parent?.type === 'property' ? node.parent : node;
  if (!member) return text;
  const { parent } = member;
  if (!parent)
    return (
      text
        .slice(0, member.offset)
        .trimEnd()
        .replace(/.$/, `$&${lineEndOf(text)}`) + text.slice(endOf(member)).trimStart()
    );
  const around = text.slice(parent.offset + 1, member.offset) + text.slice(endOf(member), endOf(parent) - 1);
  if (/^[\s,]*$/.test(around)) return withoutValue(text, keys.slice(0, -1));

  const before = parent.children?.[parent.children.indexOf(member) - 1];
  const comma = commaAfter(text, member) ?? (before && commaAfter(text, before));
  // Where more follows on its line, the line break before it may be what ends a comment.
  const endsLine = /^,?[ \t]*\r?\n/.test(text.slice(endOf(member)));
  const start = text.slice(0, member.offset).replace(endsLine ? /\s*$/ : /[ \t]*$/, '').length;
  if (comma === undefined) return spliced(text, start, endOf(member));
  return comma < start
    ? spliced(spliced(text, start, endOf(member)), comma, comma + 1)
    : spliced(spliced(text, comma, comma + 1), start, endOf(member));
}
