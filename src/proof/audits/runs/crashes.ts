import type { Anatomy, Assertion } from '../../syntax/assertions.ts';
import type { Splice } from '../../syntax/embedded.ts';
import { argumentsOf, calleeOf } from '../../syntax/expressions.ts';
import type { Node } from '../../syntax/tree.ts';
import { anyWord } from '../../syntax/words.ts';

const JS_CRASH = '/is not defined$|is not a (function|constructor)$|^Cannot read properties/';
const PYTHON_CRASH = '(NameError, AttributeError)';
/** A test that hands in something of the wrong type may well mean the crash. */
const invitesCrash = anyWord('null undefined none any never type missing non without');

/** In `try { f(); fail(); } catch (error) {}`, the error that the test accepts may be its own. */
function ownFailureOnly(call: Node): Splice | undefined {
  const handler = call.ancestors
    .find((above) => above.kind === 'try_statement' && above.field('body')?.contains(call))
    ?.field('handler');
  const [error, body] = [handler?.field('parameter')?.text, handler?.field('body')];
  if (!error || !body) return undefined;
  return {
    start: body.start + 1,
    end: body.start + 1,
    text: `if (!/^Assertion/.test(${error}?.name)) throw ${error};`,
  };
}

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
  if (/(^|\.)fail$/.test(callee)) return ownFailureOnly(node);
  const isMatcher = /\.(toThrow(Error)?|to\.throw)$/.test(callee);
  if (!isMatcher && !/^(assert|strict)\.(throws|rejects)$/.test(callee)) return undefined;
  const [wanted] = given.slice(isMatcher ? 0 : 1);
  if (wanted) return wanted.text === 'Error' ? { start: wanted.start, end: wanted.end, text: JS_CRASH } : undefined;
  const at = first?.end ?? node.end - 1;
  return { start: at, end: at, text: first ? `, ${JS_CRASH}` : JS_CRASH };
}

/** Where a test accepts any error: the edits after which it accepts only a crash. */
export function crashProbesOf({ test, assertions }: Anatomy): Splice[] {
  const isInvited = invitesCrash(`${test.title} ${test.run.text}`);
  return isInvited ? [] : assertions.flatMap((assertion) => narrowing(assertion) ?? []);
}
