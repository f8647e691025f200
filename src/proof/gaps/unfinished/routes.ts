import type { Gap } from '../../../engine/evidence.ts';
import { addedLines, type ChangedFile, lineOf } from '../../change/change.ts';
import { wordsIn } from '../../syntax/expressions.ts';
import { anyWord } from '../../syntax/words.ts';

/** A route that changes data, with the rest of its line and the decorators below it. */
const WRITING_ROUTE = /^.*\b(?:post|put|patch|delete)\b[("', ]+(\/[^"'`]*)["'`].*(?:\n\s*@.*)*/gim;
const isOpenToAll = anyWord('login logout signin signup register session sessions webhook webhooks auth');

/** A new check on most of the routes that change data, and not on another. */
export function routesLeft({ path, before = '', after = '' }: ChangedFile): Gap[] {
  const routes = [...after.matchAll(WRITING_ROUTE)].filter(
    ([, route = '']) => before.includes(route) && !isOpenToAll(route),
  );
  const known = new Set(wordsIn(before));
  for (const name of new Set(routes.flatMap(([text]) => wordsIn(text)).filter((word) => !known.has(word)))) {
    const left = routes.filter(([text]) => !wordsIn(text).includes(name));
    const [first] = left;
    if (!first || routes.length - left.length < Math.max(2, left.length)) continue;
    const evidence = `Other routes that change data now have \`${name}\`, and \`${first[1]}\` does not.`;
    return [{ kind: 'unfinished', file: path, line: lineOf(after, first[0]), evidence }];
  }
  return [];
}

const ROUTE = /\b(get|post|put|patch|delete)\b["'(, r]+(?:["'`])?(\/[^"'` ]*)["'`]/i;
const isParameter = (part: string) => /^(:\w+|\{\w+\}|\(.*\))$/.test(part);
/** These routers pick the route that fits best, whatever the order. */
const PICKS_BEST = /\b(flask|fastify|hapi|koa-tree-router|find-my-way)\b/i;

function routeOn(text: string) {
  const [, verb = '', path] = ROUTE.exec(text) ?? [];
  return path ? { verb: verb.toLowerCase(), path, parts: path.split(/(?<!\[\^)\//) } : undefined;
}

/** A new route that no test asks for, and that stands after one whose parameter takes its requests. */
export function hiddenRoutes(file: ChangedFile, tests: string): Gap[] {
  const { path, after = '' } = file;
  if (!/\.(py|[cm]?[jt]s)$/.test(path) || PICKS_BEST.test(after)) return [];
  const routes = after.split('\n').map(routeOn);
  return [...addedLines(file).keys()].flatMap((line): Gap | [] => {
    const own = routes[line - 1];
    if (!own || tests.includes(own.path)) return [];
    const takes = (part: string, at: number) => part === own.parts[at] || isParameter(part);
    const earlier = routes
      .slice(0, line - 1)
      .find(
        (other) =>
          other?.verb === own.verb &&
          other.path !== own.path &&
          other.parts.length === own.parts.length &&
          other.parts.every(takes),
      );
    const evidence = `\`${earlier?.path}\` comes first and also matches \`${own.path}\`, and no test asks for that.`;
    return earlier ? { kind: 'unfinished', file: path, line, evidence } : [];
  });
}
