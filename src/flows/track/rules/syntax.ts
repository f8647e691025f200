import { BY_INDENTATION } from './outline.ts';
import { commentsAndStrings } from './source.ts';

const IS_SCRIPT = /\.[cm]?[jt]sx?$/;
/** Where the kind of quotes around a plain string makes no difference. */
const HAS_EQUAL_QUOTES = /\.([cm]?[jt]sx?|pyi?|rb|php|dart|lua)$/;
/** Stands in the code for a string, which is kept apart so that nothing inside it is changed. */
const STRING = '\0';

function plainString(literal: string, isScript: boolean): string {
  const inner = literal.slice(1, -1).replace(/\\([\\'"`])/g, (escape, quote) => (quote === '\\' ? escape : quote));
  const isSpecial = /^("""|''')|[$#]\{/.test(literal) || (!isScript && inner.includes('\\'));
  return isSpecial ? literal.replace(/^'''|'''$/g, '"""') : `"${inner}"`;
}

/** Drops the parentheses that a formatter puts around a whole expression to wrap it. */
function unwrapped(code: string): string {
  const characters = code.split('');
  for (const { index, 0: lead } of code.matchAll(/(?:\bassert|\breturn|=>|(?<![=!<>])=)\s*\(/g)) {
    const open = index + lead.length - 1;
    let [close, depth] = [open, 0];
    for (; close < code.length; close++) {
      const character = code.charAt(close);
      if ('([{'.includes(character)) depth++;
      if (')]}'.includes(character) ? --depth === 0 : character === ',' && depth === 1) break;
    }
    if (close === open + 1 || !/^\)[ \t]*([\n;,)}]|$)/.test(code.slice(close, close + 40))) continue;
    for (let at = open; at <= close; at++) if (at === open || at === close || code[at] === '\n') characters[at] = ' ';
  }
  return characters.join('');
}

/** One line for each statement, led by how deep it is. */
function withDepths(code: string): string {
  const indents: number[] = [];
  let open = 0;
  const lines = code.replaceAll('\\\n', ' ').split('\n');
  return lines
    .map((line) => {
      const indent = open > 0 ? -1 : line.search(/\S/);
      open += (line.match(/[([{]/g)?.length ?? 0) - (line.match(/[)\]}]/g)?.length ?? 0);
      if (indent < 0) return line;
      while ((indents.at(-1) ?? -1) >= indent) indents.pop();
      return `¶${indents.push(indent)}¶${line}`;
    })
    .join(' ');
}

/**
 * Source without what a formatter changes: layout, comments, the kind of quotes, semicolons, trailing commas and
 * parentheses that only wrap. It needs no parser, so it is quick and works for any language.
 */
export function syntaxOf(path: string, source: string): string {
  const isScript = IS_SCRIPT.test(path);
  const strings: string[] = [];
  let code = source.replace(commentsAndStrings(path), (match, at: number) => {
    // Go's build constraints are comments.
    if (/^(#|\/\*|\/\/(?!go:build| \+build))/.test(match)) return match.includes('\n') ? '\n' : ' ';
    const isKey = isScript && source[at + match.length] === ':' && /^.[a-z_$][\w$]*.$/i.test(match);
    if (isKey && /[{,]\s*$/.test(source.slice(Math.max(0, at - 200), at))) return match.slice(1, -1);
    strings.push(match[0] !== '/' && HAS_EQUAL_QUOTES.test(path) ? plainString(match, isScript) : match);
    return STRING;
  });
  if (/(assert|return|=>?)\s*\((?!\))/.test(code)) code = unwrapped(code);
  // A line break ends a `return`, and Python needs the comma in `(1,)`.
  code = BY_INDENTATION.test(path)
    ? withDepths(code).replace(/((?<![\w)\]])\([^(),]*),\s*\)/g, '$1,,)')
    : code.replace(/\breturn[ \t]*(;|\n)/g, 'return¶');
  if (isScript) code = code.replace(/(?<![\w.])\d*\.\d+\b/g, (number) => String(Number(number)));
  code = code.replace(/[\s;]+/g, ' ').replace(/(?<![\w$]) | (?![\w$])/g, '');
  return [
    code
      .replace(/,(?=[)\]}])/g, '')
      .replace(/\(([\w$]+)\)=>/g, '$1=>')
      .replace(/async(?=\w+=>)/g, 'async '),
    ...strings,
  ].join(STRING);
}
