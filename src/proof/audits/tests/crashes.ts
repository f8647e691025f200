import type { Assertion } from '../../syntax/assertions.ts';
import type { Splice } from '../../syntax/embedded.ts';
import { argumentsOf, calleeOf } from '../../syntax/expressions.ts';
import type { Anatomy } from './anatomy.ts';

const JS_CRASH = '/is not defined$|is not a (function|constructor)$|^Cannot read properties/';
const PYTHON_CRASH = '(NameError, AttributeError)';
/** A test that hands in something of the wrong type may well mean the crash. */
const INVITES_CRASH = /\b(null|undefined|None|as any|as never|ts-expect-error)\b|type|missing|non|without/i;

function narrowing({ node, strength }: Assertion): Splice | undefined {
  if (strength !== 'raises' || !node.is('call')) return undefined;
  const given = argumentsOf(node);
  const [first, callee] = [given[0], calleeOf(node)];
  if (node.language === 'python') {
    const takesAny = /\.(raises|assertRaises)$/.test(callee) && /^(Base)?Exception$/.test(first?.text ?? '');
    return first && takesAny && !node.text.includes('match=')
      ? { start: first.start, end: first.end, text: PYTHON_CRASH }
      : undefined;
  }
  const isMatcher = /\.(toThrow(Error)?|to\.throw)$/.test(callee);
  if (!isMatcher && !/^(assert|strict)\.(throws|rejects)$/.test(callee)) return undefined;
  const [wanted] = given.slice(isMatcher ? 0 : 1);
  if (wanted) return wanted.text === 'Error' ? { start: wanted.start, end: wanted.end, text: JS_CRASH } : undefined;
  const at = first?.end ?? node.end - 1;
  return { start: at, end: at, text: first ? `, ${JS_CRASH}` : JS_CRASH };
}

/** Where a test accepts any error: the edits after which it accepts only a crash. */
export function crashProbesOf({ test, assertions }: Anatomy): Splice[] {
  const isInvited = INVITES_CRASH.test(test.title + test.run.text);
  return isInvited ? [] : assertions.flatMap((assertion) => narrowing(assertion) ?? []);
}
