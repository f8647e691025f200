import { assertionsIn } from '../../syntax/assertions.ts';
import { argumentsOf, bindingsIn, calledName, expanded, valueOf } from '../../syntax/expressions.ts';
import { testsIn } from '../../syntax/tests.ts';
import { type Node, parse } from '../../syntax/tree.ts';
import { helpersIn, testValues } from '../tests/facts.ts';

/** The literals of one assertion, or of one row of a table of cases. */
export interface Example {
  file: string;
  line: number;
  /** Its test's title. Empty for a table outside any test. */
  title: string;
  inputs: string[];
  outputs: string[];
  /** The functions that it tries. */
  calls: string[];
  /** Whether the base has it too. */
  old: boolean;
}

const isRow = (node: Node) =>
  (node.is('pair') &&
    node.all('list').length === 0 &&
    /(\brange |\b(cases|tests|examples) :?= |entries\()\S*$/i.test(
      node.source.text.slice(0, node.parent?.start).slice(-80),
    )) ||
  (node.is('list') && node.ancestors.slice(0, 2).some((above) => above.is('list'))) ||
  (node.is('call') && /^(param|arguments|of)$/.test(calledName(node))) ||
  node.parent?.kind === 'element_value_array_initializer';

const NO_SUBJECT = /^(approx|Ok|Err|Some|from|of|asList|expect|assert([A-Z_].*)?|to[A-Z].*)$/;
const isSubject = (call: Node) =>
  call.is('call') && !NO_SUBJECT.test(calledName(call)) && (call.language === 'go' || !/^[A-Z]/.test(calledName(call)));
const callsIn = ({ text }: Node) => [...new Set(text.match(/[\w$]+(?=\()/g))];

export function examplesIn(file: string, text: string, old: boolean): Example[] {
  const root = parse(file, text);
  const [helpers, tests, everyCall] = [helpersIn(root), testsIn(root), callsIn(root)];
  const shared = bindingsIn(root.walk((node) => !node.is('function', 'list')));
  const asserted = tests.flatMap((test) => {
    const bindings = new Map([...shared, ...bindingsIn(test.run.walk())]);
    const expand = (nodes: Node[]) => nodes.flatMap((node) => expanded(node, bindings));
    return assertionsIn(test, helpers).map(({ node, operands, strength }) => {
      const nodes = expand(strength === 'raises' && operands.length < 2 ? [test.run] : operands);
      const given = new Set(expand(nodes.filter(isSubject).flatMap(argumentsOf)));
      const values = (parts: Node[]) => parts.flatMap((part) => valueOf(part) ?? []);
      const outputs = values(nodes.filter((part) => !given.has(part)));
      // A helper that is given only values makes the call itself.
      const isCase = strength === 'helper' && given.size === 0;
      const calls = isCase ? everyCall : nodes.filter(isSubject).map(calledName);
      return { line: node.line, title: test.title, calls, inputs: isCase ? outputs : values([...given]), outputs };
    });
  });
  const tabled = root
    .walk()
    .filter(isRow)
    .map((row) => {
      const test = tests.find(({ pieces }) => pieces.some((piece) => piece.contains(row)));
      const cells = row.kind === 'dictionary' ? row.parts.flatMap((pair) => pair.parts.slice(1)) : [row];
      const values = row.is('string') ? (valueOf(row) ?? '').split(/\s*,\s*/) : cells.flatMap(testValues);
      const calls = test ? callsIn(test.run) : everyCall;
      return { line: row.line, title: test?.title ?? '', calls, inputs: values.slice(0, -1), outputs: values.slice(1) };
    });
  return [...asserted, ...tabled].map((example) => ({ ...example, file, old }));
}
