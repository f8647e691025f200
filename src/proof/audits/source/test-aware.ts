import { posix } from 'node:path';
import { isTestPath } from '../../../lib/test-paths.ts';
import { bare, bindingOf, branchesOf, calleeOf, squeeze, statementsOf, valuesIn } from '../../syntax/expressions.ts';
import { enclosingFunction, nameOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { anyWord } from '../../syntax/words.ts';
import type { Edit } from '../reading.ts';

const TOOLING =
  /(^|\/)(scripts?|tools?|bench(es|marks?)?|examples?|docs?|ci|\.\w+)\/|\bconfig(uration)?s?\b|(^|\/)(setup|noxfile|manage|conf|settings(_\w+)?|build|gulpfile|Gruntfile|\.[^/]*)\.\w+$/;
const RUNNER_VARIABLE =
  /\b(JEST_WORKER_ID|VITEST(_\w+)?|NODE_TEST_CONTEXT|PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)|RUST_TEST_\w+|CARGO_TARGET_TMPDIR|__vitest_worker__)\b/;
const ENVIRONMENT = /process\.env|import\.meta\.env|\benviron\b|\b[gG]etenv|LookupEnv|env::var|env!|getProperty/;
const TEST_MODE = /["'`]test(ing)?["'`]|\b(TESTING|(IS|IN|UNDER|UNIT|GO|RUNNING)_?TEST(S|ING)?|TEST_(MODE|ENV|RUN))\b/;
const INTROSPECTION =
  /sys\.(modules|argv)|inspect\.(stack|currentframe)|_getframe|(extract|format)_stack|\.stack\b|process\.(exec)?[aA]rgv|require\.main|os\.(Args|Executable)|runtime\.(Caller|Stack|FuncForPC)|debug\.Stack|current_exe|env::args|thread::current|getStackTrace|StackWalker|Class\.forName|getProperty/;
const NAMES_RUNNER =
  /["'`/][^"'`\n]*(\b(_?pytest|unittest|jest|vitest|mocha|junit|surefire)\b|[._]test\b|\btest[._]|--test\b|\/deps\/|tests::|\/tests?\/)|(\(|, )["'`/]\/?[tT]ests?\/?["'`/]|["']tests?["'] (not )?in\b/;
const ASKS_DIRECTLY =
  /^(cfg!\((not\()?test\)|cfg!\(debug_assertions\)$|testing\.Testing\(\)|flag\.Lookup\("test\.|(typeof(globalThis\.|global\.)?|globalThis\.|global\.)(jest|vi|describe|it|expect|__vitest\w*)([!=]=|$)|"(pytest|unittest)"(not)?in.*modules$)/;
const COMPARES = /[=!]=| in |\.(includes|[cC]ontains|(starts|ends)_?[wW]ith|Has(Prefix|Suffix)|match|test|search)\(/;
const OWN_SUBCOMMAND = /argv\S*\.includes\(.test.\)|.test. in sys\.argv|\n/;
const AS_DEFAULT = /(\|\||\?\?| or|,) ["']test(ing)?["']/;
const isOnlyNoise = anyWord(
  'log logger logging print println warn debug console listen serve main start dotenv morgan telemetry sentry silent quiet verbose color colors level',
);

function detectsTests(node: Node, { source }: Edit): boolean {
  const { text } = node;
  if (node.kind === 'shorthand_property_identifier_pattern') return RUNNER_VARIABLE.test(text);
  if (text.length > 300 || (!node.is('call', 'operation') && !/member|subscript/.test(node.kind))) return false;
  if (ASKS_DIRECTLY.test(squeeze(text)))
    return !text.includes('debug_assertions') || /let|return/.test(node.parent?.parent?.kind ?? '');
  if (ENVIRONMENT.test(text) && RUNNER_VARIABLE.test(text)) return true;
  // What is compared may have been put in a variable first.
  const looksAt = (place: RegExp, mayBeVariable: boolean) =>
    place.test(text) ||
    (mayBeVariable &&
      COMPARES.test(text) &&
      source.some((other) => other.line === other.endLine && place.test(other.text)));
  if (OWN_SUBCOMMAND.test(text)) return false;
  if (TEST_MODE.test(text) && !AS_DEFAULT.test(text) && looksAt(ENVIRONMENT, anyWord('env environment mode')(text)))
    return true;
  return NAMES_RUNNER.test(text) && looksAt(INTROSPECTION, true);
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

function testFileNamedBy(node: Node, { path, isTracked }: Edit): string | undefined {
  if (!node.is('string', 'import', 'call', 'operation') || node.text.length > 200) return undefined;
  const isModule = node.is('import') && node.language === 'python';
  const written = isModule ? `${node.parts[0]?.text.replaceAll('.', '/')}.py` : valuesIn(node).join('/');
  return [written.replace(/^(\.*\/)+/, ''), posix.join(posix.dirname(path), written)].find(
    (file) => isTestPath(file) && isTracked(file),
  );
}

/** A Rust statement that only tests compile, or an item that only users get. */
function hasTestTwin(node: Node): boolean {
  const marks = node.parent?.is('block') ? /^#\[cfg\((not\()?test\)/ : /^#\[cfg\(not\(test\)\)/;
  const isIdle =
    /^\s*((pub )?use |extern crate|fn main|e?println|dbg|log\b|(debug_)?assert|#\[(panic_handler|global_allocator))/;
  return node.kind === 'attribute_item' && marks.test(node.text) && !isIdle.test(node.source.text.slice(node.end));
}

export function awareness(node: Node, edit: Edit): string | boolean {
  const file = testFileNamedBy(node, edit);
  const isInnermost = () => node.walk().every((inner) => inner === node || !detectsTests(inner, edit));
  const detects = detectsTests(node, edit) && isInnermost() && !isHarmless(node, edit.root);
  if (!(file || detects || hasTestTwin(node)) || TOOLING.test(edit.path)) return false;
  const count = (text: string) => squeeze(text).split(squeeze(node.text)).length;
  return count(edit.root.text) > count(edit.before) && (!file || `reads ${file}, which belongs to the tests`);
}
