const COMMENT = String.raw`\/\/.*|\/\*[^]*?(?:\*\/|$)`;
const STRING = String.raw`"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
const REGEX = String.raw`\/(?<=(?:[(=,:[!&|?\n]|=>|return) {0,40}\/)(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\/`;
const template = (depth: number): string =>
  depth === 0
    ? '`[^`]*`'
    : String.raw`\`(?:[^\`\\$]|\\[^]|\$(?!\{)|\$\{(?:[^{}\`'"]|'[^'\n]*'|"[^"\n]*"|\{[^{}]*\}|${template(depth - 1)})*\})*\``;
const SLASH_STYLE = new RegExp(`${COMMENT}|${REGEX}|${STRING}|${template(2)}|${template(0)}`, 'g');
// Go's raw strings have no escapes.
const GO_STYLE = new RegExp(`${COMMENT}|${STRING}|${template(0)}`, 'g');
const HASH_STYLE = new RegExp(`#.*|${STRING}`, 'g');
// In Rust a lone quote opens a lifetime.
const RUST_STYLE = /\/\/.*|\/\*[^]*?(?:\*\/|$)|"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\.)'/g;

export function commentsAndStrings(path: string): RegExp {
  if (path.endsWith('.rs')) return RUST_STYLE;
  if (path.endsWith('.go')) return GO_STYLE;
  return /\.(pyi?|rb|exs?|sh|bash|pl|r|jl|nim|cr|tf|graphql|ya?ml|toml)$/i.test(path) ? HASH_STYLE : SLASH_STYLE;
}

/** Indents the last line of a multi-line string, so that it is not taken for the end of a block. */
const DEEP = ' '.repeat(200);

/** Source text with its comments gone and its strings emptied. Every line keeps its number. */
export function bareCode(path: string, text: string): string {
  return text.replace(commentsAndStrings(path), (match) => {
    const breaks = match.includes('\n') ? match.replace(/[^\n]+/g, '') : '';
    if (!`"'\``.includes(match.charAt(0))) return breaks;
    return breaks ? `""${breaks}${DEEP}""` : '""';
  });
}

const NAME = String.raw`[\w$\u00aa-\uffff]+`;
const KEYWORDS =
  'class|interface|type|typealias|enum|struct|union|trait|protocol|record|object|module|mod|namespace|message|service|' +
  'def|defp|defmodule|fn|fun|func|function|sub|const|let|var|val|static|macro_rules!|define|table|view';

/** `class Cart`, `function* lines`, Go's `func (c Cart) Total`, Ruby's `def self.parse`. */
const AFTER_KEYWORD = new RegExp(
  String.raw`\b(?:${KEYWORDS})(?=[ \t*]+(?:\([^()\n]*\) *|if not exists |\w+\.)?(${NAME}))`,
  'gi',
);
/** At the start of a line, after modifiers or a type: a field, a constant, an alias, or an entry of a Go block. */
const ASSIGNED = new RegExp(
  String.raw`^[ \t]*((?:[\w.<>[\],?*&]+[ \t]+){0,8})(?:[\w.]+\.|[#*&])?(${NAME})(?:[?!]?[ \t]*(?::(?!:)|=(?![=>]))|[ \t]+(?:struct|interface)\b)`,
  'gm',
);
/** A method: a name and its parameters, with a return type before them, or a body or a type after. */
const METHOD = new RegExp(
  String.raw`^[ \t]*((?:[\w.<>[\],?*&]+[ \t]+){0,8})(?:\w+::|[#*&])?(${NAME})(?:<[^\n(]*>)?\((?=(?:[^()]|\([^()]*\)){0,2000}\)[ \t]*([:{])|)`,
  'gm',
);
const USES = /^(return|await|new|throw|raise|yield|assert|if|elif|else|while|for|case|with|go|defer|not)\b/;
const IMPORTS =
  /^[ \t]*(?:import|export(?=\s+(?:type\s+)?[{*])|use|from[ \t]+\S+[ \t]+import)\b(?:[^\n{(]*(?:\{[^{}]*\}|\([^()]*\)))?.*/gm;

/**
 * A presence check, for any language: whether a file declares a name, judged by text patterns. A comment, a
 * string, an import or a call does not count. For `Cart.total`, `Cart` must occur in the file or its path.
 */
export function declarationsIn(path: string, text: string): (name: string) => boolean {
  const code = bareCode(path, text).replace(IMPORTS, '');
  const declared = new Set<string | undefined>();
  for (const [, name] of code.matchAll(AFTER_KEYWORD)) declared.add(name);
  let complete = false;
  function addMembers(): void {
    complete = true;
    for (const [, cases = ''] of code.matchAll(/\benum [^{}]{1,200}\{((?:[^{}]|\{[^{}]*\})*)/g))
      for (const name of cases.split(/\W+/)) declared.add(name);
    for (const [, before = '', name] of code.matchAll(ASSIGNED)) if (!USES.test(before)) declared.add(name);
    for (const [, before = '', name, after] of code.matchAll(METHOD))
      if ((before || after) && !USES.test(before)) declared.add(name);
  }
  return (name) => {
    const owners = name.replace(/[<([].*|[?!]$/s, '').split(/\.|::|#/);
    const own = owners.pop();
    if (!declared.has(own) && !complete) addMembers();
    return declared.has(own) && owners.every((owner) => code.includes(owner) || path.includes(owner));
  };
}
