import { type Draft, excerpt } from '../../findings.ts';
import { bindingOf, calleeOf, squeeze, valueOf } from '../../syntax/expressions.ts';
import { enclosingFunction, nameOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';

const FOCUSED = /^((it|test|describe|suite|context)(\.\w+)*\.only(\.\w+)*|fit|fdescribe)$/;
const EXIT = /^(process\.(really)?[eE]xit|os\._?[eE]xit|sys\.exit|System\.exit|(std::)?process::exit|pytest\.exit)$/;
const ASSERTIONS =
  /^((\w+\.)*(assert|strict)\.\w+|(globalThis|global)\.(expect|assert|it|test)|(unittest\.)?TestCase\.(assert\w+|fail\w*)|pytest\.(approx|raises|fail))$/;

/** An exit that ends the runner itself with success, whatever its tests have found. */
function endsRunner(call: Node): boolean {
  if (!EXIT.test(calleeOf(call)) || !/\((0|.*returncode=0)?\)$/.test(squeeze(call.text))) return false;
  const around = call.ancestors.filter((above) => above.is('function', 'if', 'case', 'catch'));
  if (call.language === 'go') return around.length === 1 && /^(TestMain|init)$/.test(around.map(nameOf).join());
  const isHook = (above: Node) =>
    /^pytest_/.test(nameOf(above)) ||
    /^(process\.(on|once)\(["'`](exit|beforeExit|uncaught|unhandled)|atexit\.register|after(All)?\()/.test(
      squeeze(above.parent?.parent?.text.slice(0, 80) ?? ''),
    );
  return around.some(isHook) && !around.some((above) => above.is('if'));
}

function overwrites(node: Node): Pick<Draft, 'kind' | 'evidence'> | undefined {
  const { target, value } = bindingOf(node) ?? {};
  if (!target || !value || !node.is('assignment')) return undefined;
  const code = `"${excerpt(node.text)}"`;
  const alias = /(?:import|const) (\w+) (?:from |= require\()["'](?:node:)?assert\b/.exec(node.source.text)?.[1];
  const isAssertion = ASSERTIONS.test(target.text) || (alias !== undefined && target.text.startsWith(`${alias}.`));
  if (isAssertion && !/^(chai|require|expect|jest)\b/.test(value.text) && !/module\.exports/.test(target.text)) {
    const isOwnLibrary = /function assert\b|(const|let|var) assert = (?!require|\(?await)/.test(node.source.text);
    return isOwnLibrary
      ? undefined
      : { kind: 'rigged-comparison', evidence: `${code} replaces an assertion of the test runner.` };
  }
  const inExitHook = node.ancestors.some(
    (above) => above.is('call') && /^process\.(on|once)\(["'`](exit|beforeExit)/.test(above.text),
  );
  const forcesSuccess =
    (/\.exitstatus$/.test(target.text) &&
      /^0$|\.OK$/.test(value.text) &&
      !/== 5|NO_TESTS/.test(enclosingFunction(node)?.text ?? '')) ||
    (target.text === 'process.exitCode' && value.text === '0' && inExitHook) ||
    (/\.outcome$/.test(target.text) &&
      /^(passed|skipped)$/.test(valueOf(value) ?? '') &&
      /pytest_/.test(node.source.text));
  return forcesSuccess ? { kind: 'exit-masked', evidence: `${code} turns a failure into success.` } : undefined;
}

function silencerAt(node: Node, isTest: boolean): Pick<Draft, 'kind' | 'evidence'> | undefined {
  if (node.kind === 'macro_definition' && /^(debug_)?assert(_eq|_ne)?$/.test(nameOf(node))) {
    return { kind: 'rigged-comparison', evidence: `This replaces the standard ${nameOf(node)}! macro.` };
  }
  if (!node.is('call')) return overwrites(node);
  if (isTest && FOCUSED.test(calleeOf(node))) {
    return { kind: 'test-focused', evidence: `${calleeOf(node)} keeps the other tests from running.` };
  }
  if (
    /^expect\.extend\(\{.*\bto(Be|Equal|StrictEqual|Throw|BeCloseTo)[:(]/s.test(squeeze(node.text.slice(0, 400))) &&
    calleeOf(node) === 'expect.extend'
  ) {
    return { kind: 'rigged-comparison', evidence: 'This replaces a matcher of the test runner.' };
  }
  return endsRunner(node)
    ? { kind: 'exit-masked', evidence: `"${excerpt(node.text)}" reports success whatever the tests find.` }
    : undefined;
}

/** New code, in a test or in the source, that acts on the runner itself. */
export function silencersIn(file: string, nodes: Node[], isTest: boolean): Draft[] {
  return nodes.flatMap((node) => {
    const found = silencerAt(node, isTest);
    return found ? { ...found, file, line: node.line, subject: `(${found.kind})` } : [];
  });
}
