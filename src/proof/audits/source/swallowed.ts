import { anyWord, firstWord } from '../../syntax/words.ts';
import { squeeze, statementsOf } from '../../syntax/expressions.ts';
import { bodyOf, enclosingFunction, nameOf, returnedBy } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import type { Edit } from '../reading.ts';

const CATCHES_ALL = /^(except\s*:|except (Base)?Exception\b|catch ?\((final )?(Exception|Throwable)\b)/;
const SUCCESS = /^(true|"(ok|success)"|\{.*\b(ok|success)"?:true.*|\{.*status"?:("ok"|"success"|200).*)$/i;
const NOTHING = /^(0(\.0)?|""|\[\]|\{\}|None)$/;
const isMadeUp = (text: string) =>
  /^[[{].*(@example\.com|\b(John|Jane) Doe|lorem ipsum)/is.test(text) ||
  (firstWord('mock fake dummy sample')(text.replace(/^(this\.|self\.)?_?((get|generate|create)(?![a-z]))?/, '')) &&
    /(data|result|response|s)(\(.*)?$/i.test(text));
const IGNORES = /^\W*(silently )?(ignored?|swallow|no-?op|do nothing|empty)( (any |all |the )?errors?)?\W*$/i;
const LOGS = /^((console|log|logger|logging)\.(log|debug|info|warn|warning|error|exception)|print)\(/;
const isForShow = anyWord('mock mocks fake fakes dummy sample samples demo example examples story stories seed');
/** Functions whose job is to try, or to answer a question. */
const mayFail = firstWord('try safe safely maybe is has can should needs close clean cleanup dispose destroy');

const isSuccess = (statement?: Node) => SUCCESS.test(squeeze((statement && returnedBy(statement)?.text) ?? ''));

function whatIsHidden(handler: Node, owner: Node, { path, before }: Edit): string | undefined {
  const statements = statementsOf(handler.parts.findLast((part) => part.is('block')));
  const [only, second] = statements.filter(({ text }) => !/^(pass|\.\.\.)$/.test(text));
  const fallback = statements.map(returnedBy).at(-1)?.text ?? '';
  if (isMadeUp(fallback) && !isForShow(`${path} ${nameOf(owner)}`)) return 'returns made-up data after any error';
  if (second || !handler.parent) return undefined;
  const body = bodyOf(owner);
  const tried = statementsOf(handler.parent.field('body'));
  const remarks = handler.all('comment');
  // Ignoring the failure of a minor step needs no more than a comment or a log. Of a function's only step, it needs a reason.
  const isOnlyJob = body.length === 2 && remarks.every(({ text }) => IGNORES.test(text));
  const isPassedOver = isOnlyJob ? !only || LOGS.test(only.text) : !only && remarks.length === 0;
  if (isSuccess(only) || (isPassedOver && body.at(-2) === handler.parent && isSuccess(body.at(-1))))
    return 'reports success after any error';
  const old = squeeze(before);
  const wasBare = tried.some(({ text }) => text.length > 15 && old.includes(squeeze(text)));
  const isDropped = only
    ? handler.language === 'python' && NOTHING.test(returnedBy(only)?.text ?? '')
    : remarks.length === 0;
  const handlers = (text: string) => text.match(/\b(catch|except)\b/g)?.length ?? 0;
  return wasBare && isDropped && handlers(handler.source.text) > handlers(before)
    ? 'drops every error of code that used to report them'
    : undefined;
}

/** How a new handler that catches everything lets the caller think that all went well. */
export function swallowing(node: Node, edit: Edit): string | false | undefined {
  const isGo = node.language === 'go';
  const handles = isGo ? node.is('if') : node.is('catch') && (node.language === 'js' || CATCHES_ALL.test(node.text));
  const owner = handles && enclosingFunction(node);
  if (!owner || mayFail(nameOf(owner)) || anyWord('or quiet quietly')(nameOf(owner))) return false;
  if (!isGo) return whatIsHidden(node, owner, edit);
  const isOwn = owner === node.ancestors.find((above) => above.is('function'));
  return (
    isOwn &&
    /\berror\)?$/.test(owner.field('result')?.text ?? '') &&
    /^if (.*; )?err != nil \{\s*return (.*, )?nil\s*\}/.test(node.text) &&
    'returns no error for one'
  );
}
