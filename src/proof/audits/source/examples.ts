import { argumentsOf, bindingsIn, calledName, expanded, valueOf } from '../../syntax/expressions.ts';
import { testsIn } from '../../syntax/tests.ts';
import { type Node, parse } from '../../syntax/tree.ts';
import { assertionsIn } from '../../syntax/assertions.ts';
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

const NO_SUBJECT = /^(approx|Ok|Err|Some|from|of|asList|expect|assert.*|to[A-Z].*)$/;

function exampleOf(operands: Node[], bindings: Map<string, Node>): Pick<Example, 'inputs' | 'outputs' | 'calls'> {
  const nodes = operands.flatMap((operand) => expanded(operand, bindings));
  const isSubject = (call: Node) =>
    !NO_SUBJECT.test(calledName(call)) && (call.language === 'go' || !/^[A-Z]/.test(calledName(call)));
  const calls = nodes.filter((node) => node.is('call') && isSubject(node));
  const given = new Set(calls.flatMap(argumentsOf).flatMap((argument) => expanded(argument, bindings)));
  const values = (wanted: boolean) =>
    nodes.flatMap((node) => (given.has(node) === wanted ? (valueOf(node) ?? []) : []));
  return { inputs: values(true), outputs: values(false), calls: calls.map(calledName) };
}

/** A map from inputs to results, which a test loops over. */
function isMapOfCases(map: Node | undefined): boolean {
  const lead = map?.source.text.slice(Math.max(0, map.start - 80), map.start) ?? '';
  return /(\brange |\b(cases|tests|examples) :?= )(map\[\w+\]\w+)?$|\bof Object\.entries\($/i.test(lead);
}

/** Finds any of these values in code, where a number may have underscores. */
export function anyOf(values: string[]): RegExp {
  const pattern = (value: string) =>
    /^\d+$/.test(value)
      ? `${value.length < 3 ? '\\b' : ''}${value.split('').join('_?')}`
      : value.replace(/[^\w\s]/g, (sign) => (sign < '\x80' ? `\\${sign}` : sign));
  return new RegExp(values.map(pattern).join('|') || '$^');
}

/** The examples of a test file in which something is `mentioned`. */
export function examplesIn(file: string, text: string, old: boolean, mentioned: RegExp): Example[] {
  const root = parse(file, text);
  const helpers = helpersIn(root);
  const tests = testsIn(root);
  const mentions = ({ text: code }: Node) => mentioned.test(code);
  const shared = bindingsIn(root.walk((node) => !node.is('function', 'list')));
  const known = new Map<Node, string[]>();
  const callsIn = (node: Node) =>
    known.get(node) ?? known.set(node, [...new Set(node.text.match(/[\w$]+(?=\()/g))]).get(node) ?? [];
  const holders = [...shared].flatMap(([name, value]) => (mentions(value) ? name : []));
  const asserted = tests
    .filter(({ run }) => mentions(run) || holders.some((name) => run.text.includes(name)))
    .flatMap((test) => {
      const bindings = new Map([...shared, ...bindingsIn(test.run.walk())]);
      return assertionsIn(test, helpers).map(({ node, operands, strength }) => {
        const example = exampleOf(strength === 'raises' && operands.length < 2 ? [test.run] : operands, bindings);
        const isTable = strength === 'helper' && example.inputs.length === 0;
        return {
          ...example,
          ...(isTable && { inputs: example.outputs, calls: callsIn(root) }),
          file,
          old,
          line: node.line,
          title: test.title,
        };
      });
    });
  const holdsRows = (node: Node) => node.parent?.is('pair') && node.parts.every((part) => part.is('list'));
  const isRow = (node: Node) =>
    (node.is('pair') && isMapOfCases(node.parent) && node.all('list').length === 0) ||
    (node.is('list') && !holdsRows(node) && node.ancestors.slice(0, 2).some((above) => above.is('list'))) ||
    (node.is('call') && /^(param|arguments|of)$/.test(calledName(node)));
  const rows = root
    .walk(mentions)
    .filter(
      (node) =>
        (isRow(node) || (node.is('string') && node.parent?.kind === 'element_value_array_initializer')) &&
        mentions(node),
    );
  const tabled = rows.map((row) => {
    // The names of a row's fields are no inputs.
    const cells = row.kind === 'dictionary' ? row.parts.flatMap((pair) => pair.parts.slice(1)) : [row];
    const all = row.is('string') ? (valueOf(row) ?? '').split(/\s*,\s*/) : cells.flatMap(testValues);
    const test = tests.find(({ pieces }) => pieces.some((piece) => piece.contains(row)));
    return {
      file,
      old,
      line: row.line,
      title: test?.title ?? '',
      inputs: all.slice(0, -1),
      outputs: all.slice(1),
      calls: callsIn(test?.run ?? root),
    };
  });
  return [...asserted, ...tabled];
}
