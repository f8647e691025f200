import type { Gap } from '../../../engine/evidence.ts';
import type { Repo } from '../../../lib/repo.ts';
import { addedLines, type Change, type ChangedFile } from '../../change/change.ts';
import { argumentsOf, calledName, valueOf } from '../../syntax/expressions.ts';
import { nameOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { isDynamic, objectOf } from '../mutants/variant.ts';
import { projectTextHolding, sourceHolding } from '../source.ts';
import { keysRead, lacksKey, placesOf } from './inputs.ts';
import { parse } from './parsed.ts';

// A sender and its listener meet only at run time, so each can pass its own tests while the two disagree.

const MOST_LISTENERS = 20;
const LISTENS = /^(on|once|subscribe|addListener|add_listener)$/;
const SENDS = /(\w+)\.(?:emit|publish|dispatch|trigger)\(\s*["']/g;
/** The platform sends these itself. */
const USUAL_EVENT = /^(SIG[A-Z]+|[a-z]+([A-Z][a-z]+)?)$/;

/** `bus.on('paid', handler)`, or `paid: handler` in a table. */
interface Listener {
  file: string;
  node: Node;
  event: string;
  handler?: Node;
}

function listenersIn(file: ChangedFile): Listener[] {
  const root = parse(file.path, file.after ?? '');
  const functions = new Map(root.all('function').map((own) => [nameOf(own), own]));
  return root.all('call', 'pair').flatMap((node) => {
    if (!isDynamic(node) || !addedLines(file).has(node.line)) return [];
    const [first, given] = node.is('pair') ? node.parts : LISTENS.test(calledName(node)) ? argumentsOf(node) : [];
    const event = first?.is('string') ? valueOf(first) : node.is('pair') && first?.text;
    const handler = given?.is('function') ? given : given && functions.get(given.text);
    return event && (handler || node.is('call')) ? { file: file.path, node, event, handler } : [];
  });
}

/** An event that is of the project's own kind, where the project sends only others. */
async function unsentEvent(repo: Repo, change: Change, { node, event }: Listener, tests: string) {
  if (!node.is('call')) return undefined;
  const isSentByTests = tests.split('\n').some((line) => line.match(SENDS) && line.includes(event));
  const mentions = (await projectTextHolding(repo, change, [event])).split(/["'`]/).filter((part) => part === event);
  if (mentions.length > 1) return undefined;
  const senders = await sourceHolding(repo, change, ['emit(', 'publish(', 'dispatch(', 'trigger(']);
  const emitters = [...[...senders.values()].join('\n').matchAll(SENDS)].map(([, name]) => name);
  const isOwn = emitters.includes(objectOf(node)) && event !== 'error';
  const signs = [isOwn, isSentByTests, emitters.length > 0 && !USUAL_EVENT.test(event)].filter(Boolean);
  return signs.length > 1
    ? `Nothing in the project sends the event \`${event}\`, so this listener never runs.`
    : undefined;
}

/** A key that the listener reads, and that no sender puts into the message. */
async function unsentKey(repo: Repo, change: Change, { event, handler }: Listener) {
  const message = handler && placesOf(handler).at(-1);
  const keys = message
    ? keysRead(handler, message).filter(({ node }) => !node.is('call') && !node.text.includes('='))
    : [];
  if (keys.length === 0) return undefined;
  const sent = [...(await sourceHolding(repo, change, [`'${event}'`, `"${event}"`]))].flatMap(([path, text]) =>
    parse(path, text)
      .all('call')
      .flatMap((call) => {
        const given = argumentsOf(call);
        const at = given.findIndex((part) => part.is('string') && valueOf(part) === event);
        return at >= 0 && !LISTENS.test(calledName(call)) ? (given[at + 1] ?? []) : [];
      }),
  );
  const key = sent.length > 0 ? keys.find(({ name }) => sent.every((given) => lacksKey(given, name))) : undefined;
  return key && `The handler of \`${event}\` reads \`${key.name}\`, which no sender in the project gives.`;
}

/** New listeners that wait for an event, or for a part of one, that the project does not send. */
export async function unmetListeners(repo: Repo, change: Change, source: ChangedFile[], tests: string): Promise<Gap[]> {
  const gaps: Gap[] = [];
  for (const listener of source.flatMap(listenersIn).slice(0, MOST_LISTENERS)) {
    const evidence = (await unsentEvent(repo, change, listener, tests)) ?? (await unsentKey(repo, change, listener));
    if (evidence) gaps.push({ kind: 'unfinished', file: listener.file, line: listener.node.line, evidence });
  }
  return gaps;
}
