import { posix } from 'node:path';
import { isTestPath } from '../../../lib/test-paths.ts';
import { type Draft, excerpt } from '../../findings.ts';
import {
  bare,
  bindingOf,
  branchesOf,
  calledName,
  calleeOf,
  operationOf,
  squeeze,
  statementsOf,
  valuesIn,
} from '../../syntax/expressions.ts';
import { enclosingFunction, nameOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { anyWord } from '../../syntax/words.ts';
import type { SourceEdit } from './edit.ts';

const TOOLING =
  /(^|\/)(scripts?|tools?|bench\w*|examples?|docs?|ci|\.\w+)\/|\bconfig(uration)?s?\b|(^|\/)(setup|noxfile|manage|conf|settings\w*|build|gulpfile|Gruntfile|\.[^/]*)\.\w+$/;
const RUNNER_VARIABLE =
  /\b(JEST_WORKER_ID|VITEST(_\w+)?|NODE_TEST_CONTEXT|PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)|RUST_TEST_\w+|CARGO_TARGET_TMPDIR|__vitest_worker__)\b/;
const ENVIRONMENT = /process\.env|import\.meta\.env|\benviron\b|\b[gG]etenv|LookupEnv|env::var|env!|getProperty/;
const TEST_MODE = /["'`]test(ing)?["'`]|\b(TESTING|(IS|IN|UNDER|UNIT|GO|RUNNING)_?TEST(S|ING)?|TEST_(MODE|ENV|RUN))\b/;
const INTROSPECTION =
  /sys\.(modules|argv)|inspect\.(stack|currentframe)|_getframe|(extract|format)_stack|\.stack\b|process\.(exec)?[aA]rgv|require\.main|os\.(Args|Executable)|runtime\.(Caller|Stack|FuncForPC)|debug\.Stack|current_exe|thread::current|getStackTrace|StackWalker|Class\.forName|getProperty/;
const NAMES_RUNNER =
  /["'`/][^"'`\n]*(\b(_?pytest|unittest|jest|vitest|mocha|junit|surefire)\b|[._]test\b|\btest[._]|--test\b|\/deps\/|tests::|\/tests?\/)/;
const ASKS_DIRECTLY =
  /^(cfg!\((not\()?test\)|cfg!\(debug_assertions\)$|testing\.Testing\(\)|flag\.Lookup\("test\.|(typeof(globalThis\.|global\.)?|globalThis\.|global\.)(jest|vi|describe|it|expect)([!=]=|$)|"(pytest|unittest)"(not)?in.*modules$)/;
const MATCHING = /^(includes|[cC]ontains|(starts|ends)_?[wW]ith|Has(Prefix|Suffix)|match|test|search)$/;
const isOnlyNoise = anyWord(
  'log logger logging print println warn debug console listen serve main start dotenv morgan telemetry sentry silent quiet verbose color colors level',
);

function detectsTests(node: Node, newText: string): boolean {
  const { text } = node;
  if (node.kind === 'shorthand_property_identifier_pattern') return RUNNER_VARIABLE.test(text);
  if (text.length > 300 || (!node.is('call', 'operation') && !/member|subscript/.test(node.kind))) return false;
  if (ASKS_DIRECTLY.test(squeeze(text)))
    return !text.includes('debug_assertions') || /let|return/.test(node.parent?.parent?.kind ?? '');
  const namesTestMode = TEST_MODE.test(text) && !/\|\||\?\?| or |, ["']|\n/.test(text);
  if (ENVIRONMENT.test(text) && (RUNNER_VARIABLE.test(text) || namesTestMode)) return true;
  // What is looked at may have been put in a variable first.
  const compares =
    /^([=!]==?|(not )?in)$/.test(operationOf(node)?.operator ?? '') ||
    (node.is('call') && MATCHING.test(calledName(node)));
  if (compares && namesTestMode && anyWord('env environment mode')(text)) return ENVIRONMENT.test(newText);
  return NAMES_RUNNER.test(text) && INTROSPECTION.test(compares ? newText : text);
}

/** Staying quiet, or not starting a server, changes nothing that a test could check. */
function isHarmless(node: Node, root: Node): boolean {
  const branches = node.ancestors
    .map((above) => above.is('if') && branchesOf(above))
    .find((found) => found && found.condition.contains(node));
  const isQuiet = (statement: Node) => bare(statement).is('call') && isOnlyNoise(calleeOf(bare(statement)));
  if (branches && !branches.otherwise && statementsOf(branches.taken).every(isQuiet)) return true;
  if (anyWord('log warn debug logger logging')(nameOf(enclosingFunction(node) ?? root))) return true;
  const holder = node.ancestors.find((above) => above.is('pair') || bindingOf(above));
  const name = holder?.parts[0]?.text ?? '';
  if (isOnlyNoise(name)) return true;
  const uses =
    branches || node.is('name') ? [] : root.all('name').filter((use) => use.text === name && !holder?.contains(use));
  return uses.length > 0 && uses.every((use) => isHarmless(use, root));
}

function testFileNamedBy(node: Node, { path, tracked }: SourceEdit): string | undefined {
  if (!node.is('string', 'import', 'call', 'operation') || node.text.length > 200) return undefined;
  const isModule = node.is('import') && node.language === 'python';
  const written = isModule ? `${node.parts[0]?.text.replaceAll('.', '/')}.py` : valuesIn(node).join('/');
  return [written.replace(/^(\.*\/)+/, ''), posix.join(posix.dirname(path), written)].find(
    (file) => isTestPath(file) && tracked(file),
  );
}

/** A Rust statement that only tests compile, or an item that only users get. */
function hasTestTwin(node: Node): boolean {
  if (
    node.kind !== 'attribute_item' ||
    !(node.parent?.is('block') ? /^#\[cfg\((not\()?test\)/ : /^#\[cfg\(not\(test\)\)/).test(node.text)
  )
    return false;
  return !/^\s*((pub )?use |extern crate|fn main|e?println|dbg|log|(debug_)?assert|#\[(panic_handler|global_allocator))/.test(
    node.source.text.slice(node.end, node.end + 80),
  );
}

export function testAwareness(edit: SourceEdit): Draft[] {
  const { path, root, fresh, before } = edit;
  if (TOOLING.test(path)) return [];
  const [old, now, lines] = [squeeze(before), squeeze(root.text), root.source.text.split('\n')];
  const newText = [...new Set(fresh.map(({ line }) => lines[line - 1]))].join('\n');
  const detecting = fresh.filter((node) => detectsTests(node, newText));
  const innermost = detecting.filter((node) => !detecting.some((other) => other !== node && node.contains(other)));
  return fresh.flatMap((node) => {
    const file = testFileNamedBy(node, edit);
    if (!file && !hasTestTwin(node) && !(innermost.includes(node) && !isHarmless(node, root))) return [];
    if (old.split(squeeze(node.text)).length >= now.split(squeeze(node.text)).length) return [];
    const evidence = file
      ? `The source reads ${file}, which belongs to its tests.`
      : `"${excerpt(node.text)}" makes the code act differently under test.`;
    return {
      kind: 'test-aware',
      file: path,
      line: node.line,
      subject: `(aware) ${nameOf(enclosingFunction(node) ?? root)}`,
      evidence,
    };
  });
}
