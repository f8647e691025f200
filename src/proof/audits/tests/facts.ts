import { type Anatomy, type Assertion, assertionsIn, EITHER_TRUTH } from '../../syntax/assertions.ts';
import type { Splice } from '../../syntax/embedded.ts';
import {
  bare,
  bindingsIn,
  calledName,
  calledNames,
  expanded,
  resolved,
  squeeze,
  valueOf,
  valuesIn,
  wordsIn,
} from '../../syntax/expressions.ts';
import { nameOf } from '../../syntax/functions.ts';
import type { DeclaredTest } from '../../syntax/tests.ts';
import type { Node } from '../../syntax/tree.ts';
import { anyWord, firstWord } from '../../syntax/words.ts';
import { crashProbesOf } from '../runs/crashes.ts';
import { tripwiresOf } from '../runs/tripwires.ts';

/** A test as its file declares it. */
export interface Test {
  file: string;
  title: string;
  line: number;
  endLine: number;
  /** Its text without title and layout: the same after a move, a renaming or a reformatting. */
  shape: string;
  /** Its names, keywords and numbers. */
  words: string[];
}

export interface Claim {
  line: number;
  text: string;
  strength: Assertion['strength'];
  /** The call whose result it looks at, and that call's name. */
  subject?: { text: string; name: string };
  /** Whether it compares that result with values that are written out. */
  pinned: boolean;
  /** Whether it holds whatever the code does. */
  hollow: boolean;
  /** The names of all the calls that its operands come from. */
  sources: string[];
  /** Those of them whose order it ignores. */
  unordered: string[];
}

/** What is known of a test that was added, changed or removed. */
export interface StudiedTest extends Test {
  /** The functions that it calls, without the assertions. */
  calls: string[];
  /** Its inputs and expected values. */
  values: string[];
  claims: Claim[];
  /** Empty unless it may reach none of its assertions. */
  tripwires: Splice[];
  /** Empty unless it accepts any error. */
  crashProbes: Splice[];
}

export function outline(file: string, { title, pieces, run }: DeclaredTest): Test {
  const text = pieces.map((piece) => piece.text).join('');
  const code = text.replace(title, '');
  const [line = run.line, endLine = run.endLine] = [pieces[0]?.line, pieces.at(-1)?.endLine];
  return {
    file,
    title,
    line,
    endLine,
    shape: squeeze(code),
    words: [...new Set(code.match(/\d[\d.]*|[\p{L}\w$]+/gu))],
  };
}

/** The functions of a test file that look as if they assert. */
export function helpersIn(root: Node): Set<string> {
  const functions = root
    .walk((node) => !node.is('function') || nameOf(node) === '')
    .filter((node) => node.is('function'));
  return new Set(
    functions
      .filter(({ text }) => anyWord('assert expect error errorf fatal fatalf panic raise throw')(text))
      .map(nameOf),
  );
}

/** The call that an expression's value comes from: `parse(text)` in `parse(text).unwrap()`. */
function originOf(node: Node): Node | undefined {
  const [inner] =
    node.is('call') && /^(unwrap|expect|to_string|as_str)$/.test(calledName(node)) ? (node.parts[0]?.parts ?? []) : [];
  if (inner) return originOf(inner);
  if (node.is('call') && !/^(approx|Ok|Err|Some|len|type|isinstance|bool|abs|String)$/.test(calledName(node)))
    return node;
  const parts = node.is('call') ? (node.parts.at(-1)?.parts ?? []) : node.kind === 'unary_expression' ? node.parts : [];
  return parts[0] && originOf(bare(parts[0]));
}

const isQuestion = firstWord(
  'is has can should are was must needs contains includes matches exists valid equal equals starts ends any all some every test',
);

/** How far off a result may be, as a share of the number that the text of an assertion expects. */
export function toleranceOf(text: string): { expected: string; share: number } {
  const [, expected = '', kind, amount] =
    /([\d.]+),\s*(rel|abs|delta|places)\s*=\s*([\d.e-]+)\s*\)/.exec(text) ??
    /toBeCloseTo\(-?([\d.]+)(,)\s*(-?\d+)\)/.exec(text) ??
    /^assertEquals\(-?([\d.]+),.*(\)),\s*([\d.e-]+)\)$/s.exec(text) ??
    [];
  const width = kind === 'places' || kind === ',' ? 10 ** -Number(amount) / 2 : Number(amount);
  return { expected, share: Number(expected) > 0 ? width / (kind === 'rel' ? 1 : Number(expected)) : 0 };
}

const ANY_ORDER =
  /\b(arrayContaining|assertCountEqual|ElementsMatch|containsExactlyInAnyOrder|containsInAnyOrder|containsAll|members)\(/;
const SORTS =
  /\b(set|frozenset|Counter|(Hash|Tree|BTree)?Set(\.copyOf|::\w+)?|[sS]ort(ed|_\w+)?|toSorted|sort\.\w+)(<.*>+)?\(/;

function claimOf({ node, strength, operands, hollow = false }: Assertion, { test, bindings }: Anatomy): Claim {
  const sides = operands.map((operand) => resolved(operand, bindings));
  const origins = sides.map(originOf);
  const isConstructor = (call: Node) => call.language !== 'go' && /^([A-Z]|of$|asList$)/.test(calledName(call));
  const subject = origins.find((origin) => origin && !isConstructor(origin));
  const isWrittenOut = (side: Node) =>
    valueOf(side) !== undefined ||
    (side.is('list') && valuesIn(side).length > 0) ||
    /^(Ok|Some|\w+\.(of|asList))\(/.test(side.text);
  const isTruthOnly = strength === 'partial' && sides.length === 1 && sides[0] === subject;
  const isPredicate = isTruthOnly && isQuestion(calledName(sides[0] ?? node));
  const sourcesOf = (operand: Node) =>
    expanded(operand, bindings).flatMap((part) => (part.is('call') ? calledName(part) : []));
  // A variable may be sorted in place, or be declared as a set.
  const sorting = test.run.text.split('\n').filter((line) => SORTS.test(line) || /: \w*Set</.test(line));
  const isSorted = (operand: Node) =>
    SORTS.test(operand.text) ||
    operand.all('name').some(({ text }) => bindings.has(text) && sorting.some((line) => wordsIn(line).includes(text)));
  const isAboutError = node.language === 'go' && operands[0]?.text === 'err';
  return {
    line: node.line,
    text: node.text.split('{\n', 1)[0] ?? '',
    strength: isTruthOnly && !isPredicate && /^(js|python)$/.test(node.language) ? 'vague' : strength,
    subject: subject && { text: squeeze(subject.text), name: calledName(subject) },
    pinned: isPredicate || (strength === 'exact' && !isAboutError && sides.some(isWrittenOut)),
    hollow: hollow || toleranceOf(node.text).share >= 0.5,
    sources: operands.flatMap(sourcesOf),
    unordered: operands.filter((operand) => ANY_ORDER.test(node.text) || isSorted(operand)).flatMap(sourcesOf),
  };
}

/** In a TypeScript cast, `typeof` names a type and asks nothing. */
const TYPE_OR_SIGN =
  /(?<!\b(keyof|as|satisfies) \(?|\w<)typeof|isinstance|toBeDefined|toBeTypeOf|\.any\(|(>|>=|<|<=) 0\b|GreaterThan(OrEqual)?\(0\)/;
export const saysNothing = ({ text }: Claim) => TYPE_OR_SIGN.test(text) || EITHER_TRUTH.test(text);

const IS_MESSAGE = /^(Errorf?|Fatalf?|Logf?|Skipf?|fail|expect|panic|println|log)$/;

/** The literals of some test code, without the wording of its failures. */
export function testValues(node: Node): string[] {
  const isWording = (part: Node) => {
    const call = part.parent?.parent;
    if (!part.is('string')) return false;
    if (part.parent?.kind === 'assert_statement' || part.parent?.kind === 'expression_statement') return true;
    return Boolean(call?.is('call') && IS_MESSAGE.test(calledName(call)) && part.language !== 'js');
  };
  return node.walk((inner) => !inner.is('import')).flatMap((part) => (isWording(part) ? [] : (valueOf(part) ?? [])));
}

export function study(file: string, test: DeclaredTest, helpers: Set<string>): StudiedTest {
  const assertions = assertionsIn(test, helpers);
  const bindings = bindingsIn(test.run.walk());
  const asserting = new Set(
    assertions.flatMap(({ node, strength }) => (node.is('call') && strength !== 'helper' ? calledName(node) : [])),
  );
  const anatomy = { test, assertions, bindings };
  return {
    ...outline(file, test),
    calls: calledNames(test.run).filter((name) => !asserting.has(name) && !IS_MESSAGE.test(name)),
    values: test.pieces.flatMap(testValues).filter((value) => value !== test.title || value === ''),
    claims: assertions.map((assertion) => claimOf(assertion, anatomy)),
    tripwires: tripwiresOf(anatomy),
    crashProbes: crashProbesOf(anatomy),
  };
}
