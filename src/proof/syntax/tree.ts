import go from '@ast-grep/lang-go';
import java from '@ast-grep/lang-java';
import python from '@ast-grep/lang-python';
import rust from '@ast-grep/lang-rust';
import { type NapiConfig, parse as parseNatively, registerDynamicLanguage, type SgNode } from '@ast-grep/napi';
import { type Category, KINDS, type Language, languageOf } from './languages.ts';

registerDynamicLanguage({ go, java, python, rust });

/** Only generated code nests deeper, and would overflow the stack of a rule that recurses. */
const DEEPEST = 150;

interface Source {
  text: string;
  language: Language;
}

/** A node of a syntax tree. Each call into the parser is costly, so children are fetched once, and only when asked for. */
export class Node {
  readonly kind: string;
  readonly start: number;
  readonly end: number;
  readonly line: number;
  readonly endLine: number;
  private readonly depth: number;
  private fetched?: Node[];
  private fieldStarts?: Map<string, number | undefined>;

  constructor(
    private readonly native: SgNode,
    readonly source: Source,
    readonly parent?: Node,
  ) {
    const { start, end } = native.range();
    this.kind = String(native.kind());
    this.depth = (parent?.depth ?? 0) + 1;
    [this.start, this.end, this.line, this.endLine] = [start.index, end.index, start.line + 1, end.line + 1];
  }

  get text(): string {
    return this.source.text.slice(this.start, this.end);
  }

  get language(): Language {
    return this.source.language;
  }

  /** The named children, comments among them. */
  get children(): Node[] {
    if (this.depth > DEEPEST) return [];
    this.fetched ??= this.native.namedChildren().map((child) => new Node(child, this.source, this));
    return this.fetched;
  }

  get parts(): Node[] {
    return this.children.filter((child) => !child.is('comment'));
  }

  get ancestors(): Node[] {
    const found: Node[] = [];
    for (let above = this.parent; above; above = above.parent) found.push(above);
    return found;
  }

  is(...categories: Category[]): boolean {
    return categories.some((category) => KINDS[category].has(this.kind));
  }

  contains(other: Node): boolean {
    return this.start <= other.start && other.end <= this.end;
  }

  /** The child in the first of these fields that is filled. */
  field(...names: string[]): Node | undefined {
    this.fieldStarts ??= new Map();
    for (const name of names) {
      if (!this.fieldStarts.has(name)) this.fieldStarts.set(name, this.native.field(name)?.range().start.index);
      const start = this.fieldStarts.get(name);
      if (start !== undefined) return this.children.find((child) => child.start === start);
    }
    return undefined;
  }

  /** This node and all below it, in the order of the text. Below a node that `enter` refuses, nothing is read. */
  walk(enter: (node: Node) => boolean = () => true): Node[] {
    const found: Node[] = [];
    const waiting: Node[] = [this];
    for (let node = waiting.pop(); node; node = waiting.pop()) {
      found.push(node);
      const isLeaf = node.is('name', 'number', 'comment') || (node.is('string') && !node.text.includes('{'));
      if (isLeaf || (node !== this && !enter(node))) continue;
      for (const child of node.children.toReversed()) waiting.push(child);
    }
    return found;
  }

  /** Tells which of the nodes below this one match an ast-grep rule. */
  matcher(rule: NapiConfig['rule']): (node: Node) => boolean {
    const key = (kind: unknown, start: number, end: number) => `${String(kind)} ${start} ${end}`;
    const found = this.native
      .findAll({ rule })
      .map((match) => key(match.kind(), match.range().start.index, match.range().end.index));
    const keys = new Set(found);
    return ({ kind, start, end }) => keys.has(key(kind, start, end));
  }

  all(...categories: Category[]): Node[] {
    return this.walk().filter((node) => node.is(...categories));
  }
}

const RUST_MACRO =
  /\b((?:debug_)?assert\w*|matches|panic|todo|unimplemented|unreachable|cfg|format|include_str|env|option_env|e?println)!(?=\s*\()/g;

function grammarOf(path: string, language: Language): string {
  if (language !== 'js') return language;
  return path.endsWith('.tsx') ? 'Tsx' : /ts$/.test(path) ? 'TypeScript' : 'JavaScript';
}

export function parse(path: string, text: string): Node {
  const language = languageOf(path) ?? 'js';
  // Rust's grammar leaves a macro's arguments unparsed. Spelled as a call of the same length, they are expressions.
  const readable = language === 'rust' ? text.replace(RUST_MACRO, '$1_').replaceAll('vec![', '    [') : text;
  return new Node(parseNatively(grammarOf(path, language), readable).root(), { text, language });
}
