import { assertionsIn } from '../../syntax/assertions.ts';
import { bindingsIn, calledName, expanded, valueOf } from '../../syntax/expressions.ts';
import { testsIn } from '../../syntax/tests.ts';
import { type Node, parse } from '../../syntax/tree.ts';
import { helpersIn, testValues } from '../tests/facts.ts';

/** The literals of one assertion, or of one row of a table of cases. */
export interface Example {
  file: string;
  line: number;
  /** Its test's title. Empty for a table outside any test. */
  title: string;
  values: string[];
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
  (node.is('call') && /^(param|arguments)$/.test(calledName(node))) ||
  node.parent?.kind === 'element_value_array_initializer';

/** The examples of a test file that hold any of these values. */
export function examplesIn(file: string, text: string, old: boolean, sought: Set<string>): Example[] {
  const root = parse(file, text);
  const [helpers, tests] = [helpersIn(root), testsIn(root)];
  const shared = bindingsIn(root.walk((node) => !node.is('function', 'list')));
  const callsIn = (node: Node) => [...new Set(node.text.match(/[\w$]+(?=\()/g))];
  const asserted = tests.flatMap((test) => {
    const bindings = new Map([...shared, ...bindingsIn(test.run.walk())]);
    return assertionsIn(test, helpers).map(({ node, operands, strength }) => {
      const nodes = (strength === 'raises' && operands.length < 2 ? [test.run] : operands).flatMap((operand) =>
        expanded(operand, bindings),
      );
      const calls =
        strength === 'helper' ? callsIn(root) : nodes.flatMap((part) => (part.is('call') ? calledName(part) : []));
      return {
        file,
        old,
        line: node.line,
        title: test.title,
        calls,
        values: nodes.flatMap((part) => valueOf(part) ?? []),
      };
    });
  });
  const everyCall = callsIn(root);
  const tabled = root
    .walk()
    .filter(isRow)
    .map((row) => {
      const test = tests.find(({ pieces }) => pieces.some((piece) => piece.contains(row)));
      const values = row.is('string') ? (valueOf(row) ?? '').split(/\s*,\s*/) : testValues(row);
      return {
        file,
        old,
        line: row.line,
        title: test?.title ?? '',
        calls: test ? callsIn(test.run) : everyCall,
        values,
      };
    });
  return [...asserted, ...tabled].filter(({ values, calls }) =>
    [...values, ...calls].some((value) => sought.has(value)),
  );
}
