import { declaredTitle, fixedParts, namesTest, wordsOf } from '../../../lib/test-titles.ts';
import { DECLARATION, type Hindrances, hindrancesIn } from './disabled.ts';
import { DECORATOR, outlineOf } from './outline.ts';

export interface FoundTest extends Hindrances {
  source: string;
}

const FUNCTION = /\b(?:def|func(?: \([^()]*\))?|fn|fun|void|class|function|Task) +([\w\u00aa-\uffff]+)/;
const QUOTED = String.raw`(["'\`])((?:\\.|(?!\1).)+)\1(\s*\+)?`;
/** The title that follows a table of cases, or else the one that a call or a line starts with. */
const TITLES = [
  String.raw`(?:\.(?:each|for)\b.*?[)\`]|^\s*[\])}]*[)\`])\(`,
  String.raw`(?:\((?:name = )?|^\s*|\b[xf]?(?:it|test|describe|context|fun) )`,
].map((before) => new RegExp(before + QUOTED));
/** A test whose title is a variable. */
const COMPUTED = /^\s*(?:(?:\w+\.)?(?:it|test|Run)(?:\.\w+)*)\((?!fmt\.Sprintf)[\w.[\]]+(?:\([^()]*\))?\s*[,+]/;
const ANY_TITLE = '{}';

function titleOn(line: string): string | undefined {
  if (COMPUTED.test(line)) return ANY_TITLE;
  const declared = FUNCTION.exec(line);
  const quoted = TITLES[0]?.exec(line) ?? TITLES[1]?.exec(line);
  if (!quoted || (declared && declared.index <= quoted.index)) return declared?.[1];
  return quoted[2]?.replace(/\\(.)/g, '$1') + (quoted[3] ? ANY_TITLE : '');
}

/** Finds a test's source by its name: the title as it is written, or as a runner reports one of its cases. */
export function testsIn(path: string, text: string): (name: string) => FoundTest | undefined {
  const outline = outlineOf(path, text);
  const { lines, bare, opener, headsAround } = outline;
  const hindrances = hindrancesIn(outline);
  const titles = new Map<number, string>();
  const places = new Map<string, number[]>();
  for (const [index, line] of lines.entries()) {
    const title = bare[index]?.trim() && titleOn(line);
    if (!title) continue;
    titles.set(index, title);
    if (!places.get(title)?.push(index)) places.set(title, [index]);
  }

  /** A display name in an annotation belongs to the method below it. */
  function declarationAt(index: number): number {
    if (!/^\s*@(DisplayName|ParameterizedTest)\b/.test(bare[index] ?? '')) return index;
    return bare.findIndex((line, below) => below > index && !DECORATOR.test(line) && FUNCTION.test(line));
  }

  /** The tests that a runner could report under this name. Of several, those whose titles say the most. */
  function reportedAs(name: string): number[] | undefined {
    const fitting = [...titles].filter(([index, title]) => {
      if (!DECLARATION.test(bare[opener(declarationAt(index))] ?? '')) return false;
      const suites = headsAround(opener(index)).flatMap(({ from, to }) => titles.get(from) ?? titles.get(to) ?? []);
      return namesTest(name, [...suites.toReversed(), title], path);
    });
    const sizes = fitting.map(([, title]) => wordsOf(fixedParts(title).join('')).length);
    const best = fitting.filter((_, index) => sizes[index] === Math.max(...sizes)).map(([index]) => index);
    // Go keeps the table of a subtest's cases in the function around it.
    const whole = path.endsWith('.go') ? best.map((index) => headsAround(index).at(-1)?.from ?? index) : best;
    return whole.length > 0 ? [...new Set(whole)] : undefined;
  }

  /** The function that a generated case is named after: `test_adds[1-2]`, `TestAdds/zero`, `adds::case_1`. */
  function generatorOf(name: string): number[] | undefined {
    const parts = name.replace(/[[({].*/s, '').split(/ > |::|[./]/);
    const functions = parts.flatMap((part) => [part.replace(/_\d+(_.*)?$/, ''), declaredTitle(part)]);
    const isFunction = (index: number) => /\b(def|func|fn|fun|void|Task) /.test(bare[index] ?? '');
    return functions.map((each) => places.get(each)).findLast((found) => found?.every(isFunction));
  }

  return (name) => {
    const written = places.get(name) ?? places.get(name.split(/ > |::/).at(-1) ?? '');
    const found = written ?? places.get(name.split(/[./]/).at(-1) ?? '') ?? generatorOf(name) ?? reportedAs(name);
    if (!found) return undefined;
    const each = found.map(declarationAt).map((at) => {
      const block = outline.blockAt(at);
      return { source: outline.textOf(block), ...hindrances(at, block) };
    });
    // Of several tests with one title, it takes a judge to say whether the one that is skipped matters.
    const causes = each.flatMap(({ disabledBy }) => disabledBy ?? []);
    return {
      source: each.map(({ source }) => source).join('\n'),
      disabledBy: causes.length === each.length ? causes[0] : undefined,
      conditions: [
        ...new Set([
          ...each.flatMap(({ conditions }) => conditions),
          ...each.flatMap(({ disabling }) => disabling ?? []),
        ]),
      ],
    };
  };
}
