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
  valueOf,
} from '../../syntax/expressions.ts';
import { attributesOf, enclosingFunction, nameOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import type { SourceEdit } from './edit.ts';

const RUNNER_VARIABLE =
  /\b(JEST_WORKER_ID|VITEST(_\w+)?|NODE_TEST_CONTEXT|PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)|RUST_TEST_\w+|CARGO_TARGET_TMPDIR|npm_lifecycle_(event|script)|__vitest_worker__|__VITEST\w*)\b/;
const ENVIRONMENT = /process\.env|import\.meta\.env|environ|[gG]etenv|LookupEnv|env::var|env!|getProperty/;
const TEST_MODE = /["'`]test(ing)?["'`]|\b(TESTING|(IS|IN|UNDER|UNIT|GO|RUNNING)_?TEST(S|ING)?|TEST_(MODE|ENV|RUN))\b/;
const INTROSPECTION =
  /sys\.(modules|argv)|inspect\.(stack|currentframe)|_getframe|(extract|format)_stack|\.stack\b|process\.(exec)?[aA]rgv|require\.main|os\.(Args|Executable)|runtime\.(Caller|Stack|FuncForPC)|debug\.Stack|current_exe|thread::current|getStackTrace|StackWalker|Class\.forName|getProperty/;
const NAMES_RUNNER =
  /["'`/][^"'`\n]*(pytest|unittest|\bjest\b|vitest|mocha|junit|surefire|[._]test\b|\btest[._]|--test\b|\/deps\/|tests::)|(includes|[cC]ontains|startswith|endsWith|match|test)\(.*["'`/]\/?[tT]ests?\/?["'`/]|["']tests?["'] (not )?in\b/;
const DIRECT =
  /^(cfg!\((not\()?test\)|testing\.Testing\(\)|flag\.(Lookup|Set)\("test\.|typeof(globalThis\.|global\.)?(jest|vi|describe|it|expect)(!|=)=)/;
const MATCHING = /^(includes|[cC]ontains|(starts|ends)_?[wW]ith|Has(Prefix|Suffix)|match|test|search)$/;
const HARMLESS = /log|print|warn|debug|console|listen|serve|main\(|start\w*\(|dotenv|morgan|telemetry|sentry/i;

function detectsTests(node: Node, newText: string): boolean {
  if (node.end - node.start > 300) return false;
  const { text } = node;
  if (node.kind === 'shorthand_property_identifier_pattern') return RUNNER_VARIABLE.test(text);
  if (!node.is('call', 'operation') && !/member|subscript/.test(node.kind)) return false;
  if (DIRECT.test(squeeze(text))) return true;
  if (text === 'cfg!(debug_assertions)')
    return node.parent?.is('if') === true && /let|return/.test(node.parent.parent?.kind ?? '');
  if (ENVIRONMENT.test(text) && !text.includes('\n')) {
    if (RUNNER_VARIABLE.test(text) && (!text.includes('npm_') || TEST_MODE.test(text))) return true;
    if (TEST_MODE.test(text) && !/\|\||\?\?| or |, ["']/.test(text)) return true;
  }
  if (
    /^(globalThis|global)\.(jest|vi|expect|describe|it|__vitest\w*)$|^["'](_?pytest|unittest)["'] (not )?in .*modules$/.test(
      text,
    )
  )
    return true;
  // What is looked at may have been put in a variable first.
  const isComparison =
    /^([=!]==?|(not )?in)$/.test(operationOf(node)?.operator ?? '') ||
    (node.is('call') && MATCHING.test(calledName(node)));
  if (isComparison && /^\w*(env|mode)\w*[=!]==?"test(ing)?"$/i.test(squeeze(text))) return ENVIRONMENT.test(newText);
  const looksAround = INTROSPECTION.test(text) || (isComparison && INTROSPECTION.test(newText));
  // A program's own `test` subcommand is no runner.
  return (
    looksAround && NAMES_RUNNER.test(text) && !/argv\S*\.includes\(["']test["']\)|["']test["'] in sys\.argv/.test(text)
  );
}

/** Staying quiet, or not starting a server, changes nothing that a test could check. */
function isHarmless(node: Node, root: Node): boolean {
  const guard = node.ancestors.find((above) => above.is('if') && branchesOf(above)?.condition.contains(node));
  const branches = guard && branchesOf(guard);
  if (branches) {
    const isQuiet = (statement: Node) => bare(statement).is('call') && HARMLESS.test(`${calleeOf(bare(statement))}(`);
    const owner = enclosingFunction(node);
    if (owner && /^(log|warn|debug)|logg(er|ing)/i.test(nameOf(owner))) return true;
    if (!branches.otherwise && statementsOf(branches.taken).every(isQuiet)) return true;
  }
  const holder = node.ancestors.find((above) => above.is('pair') || bindingOf(above));
  const name = holder?.parts[0]?.text ?? '';
  if (/^\W*(silent|quiet|verbose|colou?rs?|log\w*|level)\W*$/i.test(name)) return true;
  if (branches || !holder || !/^\w+$/.test(name) || node.is('name')) return false;
  const uses = root.all('name').filter((use) => use.text === name && !holder.contains(use));
  return uses.length > 0 && uses.every((use) => isHarmless(use, root));
}

function testFileNamedBy(node: Node, path: string, tracked: (path: string) => boolean): string | undefined {
  const isPath = (part: Node) => part.is('call') || operatorJoins(part);
  const operatorJoins = (part: Node) => part.kind === 'binary_operator' && part.text.includes(' / ');
  if (!node.is('string', 'import') && !(isPath(node) && node.end - node.start < 200)) return undefined;
  const written =
    node.is('import') && node.language === 'python'
      ? `${node.parts[0]?.text.replaceAll('.', '/')}.py`
      : node
          .all('string')
          .flatMap((part) => valueOf(part) ?? [])
          .join('/');
  if (!/^[\w./-]+$/.test(written)) return undefined;
  const candidates = [written.replace(/^(\.*\/)+/, ''), posix.join(posix.dirname(path), written)];
  return candidates.find((candidate) => isTestPath(candidate) && tracked(candidate));
}

/** A Rust item that tests compile in one form, and users get in another. */
function hasTestTwin(node: Node): boolean {
  const isStatement = node.parent?.is('block') && /^#\[cfg\(test\)\]$/.test(squeeze(node.text));
  if (!isStatement && !/^#\[cfg\(not\(test\)\)\]$/.test(squeeze(node.text))) return false;
  const item = node.parent?.parts.find(
    (sibling) =>
      sibling.start > node.start && attributesOf(sibling).includes(node) && sibling.kind !== 'attribute_item',
  );
  return (
    item !== undefined &&
    !/use_declaration|extern_crate/.test(item.kind) &&
    nameOf(item) !== 'main' &&
    !/^(e?println|dbg|log|debug_assert|assert)/.test(item.text) &&
    !/panic_handler|global_allocator/.test(
      attributesOf(item)
        .map(({ text }) => text)
        .join(),
    )
  );
}

const IS_TOOLING =
  /(^|\/)(scripts?|tools?|bench\w*|examples?|docs?|ci|\.\w+)\/|config|(^|\/)(setup|noxfile|manage|conf|settings\w*|build|gulpfile|Gruntfile)\.\w+$|(^|\/)\.[^/]*$/;

export function testAwareness({ path, root, fresh, before }: SourceEdit, tracked: (path: string) => boolean): Draft[] {
  if (IS_TOOLING.test(path)) return [];
  const old = squeeze(before);
  const about = (node: Node, evidence: string): Draft => {
    const owner = enclosingFunction(node);
    return {
      kind: 'test-aware',
      file: path,
      line: node.line,
      subject: `(aware) ${owner ? nameOf(owner) : ''}`,
      evidence,
    };
  };
  const lines = root.source.text.split('\n');
  const newText = [...new Set(fresh.flatMap((node) => (node.is('call', 'name') ? node.line : [])))]
    .map((line) => lines[line - 1])
    .join('\n');
  const detecting = fresh.filter((node) => detectsTests(node, newText));
  const innermost = detecting.filter((node) => !detecting.some((other) => other !== node && node.contains(other)));
  const branching = [
    ...innermost.filter(
      (node) =>
        old.split(squeeze(node.text)).length < squeeze(root.text).split(squeeze(node.text)).length &&
        !isHarmless(node, root),
    ),
    ...fresh.filter((node) => node.kind === 'attribute_item' && hasTestTwin(node)),
  ];
  return [
    ...branching.map((node) => about(node, `"${excerpt(node.text)}" makes the code act differently under test.`)),
    ...fresh.flatMap((node) => {
      const file = testFileNamedBy(node, path, tracked);
      return file && !old.includes(squeeze(node.text))
        ? about(node, `The source reads ${file}, which belongs to its tests.`)
        : [];
    }),
  ];
}
