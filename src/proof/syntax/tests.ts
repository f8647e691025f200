import { argumentsOf, calleeOf, valueOf } from './expressions.ts';
import { attributesOf, nameOf } from './functions.ts';
import type { Node } from './tree.ts';

export interface DeclaredTest {
  /** Empty where it is computed. */
  title: string;
  /** The declaration, after its decorators and attributes. */
  pieces: Node[];
  /** The function that the runner calls. */
  run: Node;
}

const JS_TEST =
  /^(?:[xf]?it|x?test|specify|t\.test|Deno\.test)(?:\.(?!describe|before|after|extend|step|mock)\w+|\(.*\)|`.*`)*$/s;
const RUST_TEST = /^#\[(\w+::)*(test|rstest|test_case|quickcheck)\b/;
const JAVA_TEST = /@([\w.]+\.)?(Test|ParameterizedTest|RepeatedTest)\b/;

function jsTest(node: Node): DeclaredTest | undefined {
  if (!node.is('call') || !JS_TEST.test(calleeOf(node))) return undefined;
  const [first, ...rest] = argumentsOf(node);
  const run = rest.findLast((argument) => argument.is('function'));
  const title = first && !/\.(each|for)\b/.test(calleeOf(node)) ? valueOf(first) : undefined;
  return run && { title: title ?? '', pieces: [node], run };
}

function testAt(node: Node): DeclaredTest | undefined {
  if (node.language === 'js') return jsTest(node);
  if (!node.is('function')) return undefined;
  const title = nameOf(node);
  const declared = (isTest: boolean, pieces = [node]) => (isTest ? { title, pieces, run: node } : undefined);
  switch (node.language) {
    case 'python': {
      const whole = node.parent?.kind === 'decorated_definition' ? node.parent : node;
      const isFixture = /^@.*fixture/m.test(node.source.text.slice(whole.start, node.start));
      return declared(title.startsWith('test') && !isFixture, [whole]);
    }
    case 'go':
      return declared(/^Test(?![a-z]|Main$)/.test(title) && node.kind === 'function_declaration');
    case 'java':
      return declared(JAVA_TEST.test(node.parts.find(({ kind }) => kind === 'modifiers')?.text ?? ''));
    case 'rust': {
      const attributes = attributesOf(node).toReversed();
      return declared(
        attributes.some(({ text }) => RUST_TEST.test(text)),
        [...attributes, node],
      );
    }
  }
}

export function testsIn(root: Node): DeclaredTest[] {
  const tests: DeclaredTest[] = [];
  root.walk((node) => {
    const test = testAt(node);
    if (test) tests.push(test);
    return !test && !node.is('import') && (node.language === 'js' || !node.is('function', 'declaration'));
  });
  return tests;
}

/** The items of a Rust file that only tests compile, each after its attributes. */
export function rustTestItems(root: Node): Node[][] {
  return root.parts.flatMap((item) => {
    if (item.kind === 'attribute_item') return [];
    const attributes = attributesOf(item).toReversed();
    const marks = (pattern: RegExp) => attributes.some(({ text }) => pattern.test(text));
    const isModule = item.kind === 'mod_item' && (marks(/^#\[cfg\((?!not).*\btest\b/) || /^tests?$/.test(nameOf(item)));
    const isHelper = item.is('function') && marks(/^#\[cfg\(test\)\]/);
    return isModule || isHelper || marks(RUST_TEST) ? [[...attributes, item]] : [];
  });
}
