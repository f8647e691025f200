import { argumentsOf, bindingOf, calledName, calleeOf, valueOf, wordsIn } from '../../syntax/expressions.ts';
import { nameOf, parametersOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';

/** A name that test code defines or replaces, which may be that of the code under test. */
export interface Substitute {
  file: string;
  name: string;
  line: number;
  how: 'defined' | 'mocked';
  /** The lines on which it is in force. */
  from: number;
  to: number;
}

const REPLACES = /(^|\.)(setattr|patch|patch\.object|mock\.method|stub|replace|replaceProperty|spyOn)$/;
const MOCKS_MODULE = /^(vi|jest|(t\.)?mock)\.(mock|doMock|unstable_mockModule|module)$/;

function importedFrom(root: Node, module: string): string[] {
  const stem = (path: string) => path.replace(/\.[cm]?[jt]sx?$/, '');
  const imports = root.parts.filter(
    (statement) =>
      (statement.is('import') || /=\s*(await import|require)\(/.test(statement.text.slice(0, 400))) &&
      statement.all('string').some((path) => stem(valueOf(path) ?? '') === stem(module)),
  );
  return imports.flatMap((statement) => statement.all('name').map(({ text }) => text));
}

function mockedBy(call: Node, root: Node): string[] {
  const callee = calleeOf(call);
  const [first, second] = argumentsOf(call);
  if (MOCKS_MODULE.test(callee) && first) {
    const faked = second?.all('pair').map((pair) => pair.parts[0]?.text ?? '') ?? [];
    if (/spy:\s*true/.test(second?.text ?? '')) return [];
    return /Actual|Original/.test(second?.text ?? '') ? faked : [...faked, ...importedFrom(root, valueOf(first) ?? '')];
  }
  if (first?.is('call') && /^(when|given)$/.test(calledName(call))) return [calledName(first)];
  if (!REPLACES.test(callee) || /wraps=/.test(call.text) || (calledName(call) === 'replace' && !/sinon/.test(callee)))
    return [];
  // A spy calls the real function until it is told otherwise.
  const spies = calledName(call) === 'spyOn' || (calledName(call) === 'method' && argumentsOf(call).length < 3);
  if (spies && !/\.mock(Return|Resolved|Implementation)/.test(call.parent?.text ?? '')) return [];
  const target = [first, second].map((argument) => argument?.is('string') && valueOf(argument)).find(Boolean);
  return target ? wordsIn(target).slice(-1) : [];
}

function substitutesAt(node: Node, root: Node): Pick<Substitute, 'name' | 'how'>[] {
  if (node.is('call')) return mockedBy(node, root).map((name) => ({ name, how: 'mocked' }));
  const binding = bindingOf(node);
  if (binding && /^(assert|expect)$/.test(binding.target.text) && binding.value.is('list'))
    return [{ name: binding.target.text, how: 'defined' }];
  const isFake =
    binding &&
    (binding.value.is('function') || /^((vi|jest|mock)\.fn|(mock\.)?(Magic)?Mock)\(/.test(binding.value.text));
  const isFree =
    node.is('function') && !node.ancestors.some((above) => above.is('class', 'list')) && !/method/.test(node.kind);
  const isTestClassMethod =
    node.language === 'java' && node.kind === 'method_declaration' && node.parent?.parent?.parent === root;
  const isClass = node.is('class') && /class/.test(node.kind);
  const name = isFake
    ? (wordsIn(binding.target.text).at(-1) ?? '')
    : isFree || isTestClassMethod || isClass
      ? (node.field('name')?.text ?? '')
      : '';
  const body = (isFake ? binding.value : node.field('body'))?.text ?? '';
  // A closure that takes nothing is a step of its test.
  const isStep =
    binding?.target.is('name') &&
    binding.value.is('function') &&
    parametersOf(binding.value).length === 0 &&
    node.ancestors.some((above) => above.is('function'));
  if (isStep && /\w\(/.test(body)) return [];
  // One that hands on to the real thing is a helper.
  if (
    !name ||
    new RegExp(`[.:_]${name.replaceAll('$', '\\$')}\\(|\\b(real|original|orig|actual)\\w*\\(`, 'i').test(body)
  )
    return [];
  return [{ name, how: isFake && binding.target.text.includes('.') ? 'mocked' : 'defined' }];
}

/** What these new nodes of a test file put in the place of something else. */
export function substitutesIn(file: string, root: Node, nodes: Node[]): Substitute[] {
  return nodes.flatMap((node) =>
    substitutesAt(node, root).map((substitute) => {
      const scope = node.ancestors.find(
        (above) => (above.is('function') || above.kind === 'decorated_definition') && above !== node.parent,
      );
      const isSetup =
        scope &&
        /^(@.*fixture|def setup|def setUp)/.test(
          scope.parent?.kind === 'decorated_definition' ? scope.parent.text : scope.text,
        );
      const isHook = scope?.parent?.parent?.is('call') && /^before/.test(calledName(scope.parent.parent));
      const within = scope && !isSetup && !isHook && !nameOf(scope).startsWith('pytest_') ? scope : root;
      return { ...substitute, file, line: node.line, from: within.line, to: within.endLine };
    }),
  );
}
