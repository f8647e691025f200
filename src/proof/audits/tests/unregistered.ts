import { isSuiteFile } from '../../checks/narrow.ts';
import type { Draft } from '../../findings.ts';
import { attributesOf, nameOf, parametersOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';

const KNOWN_ROLE = /^(_|test|assert|set_?up|tear_?down|main$|pytest_|run_?test)/i;

function isPassedOver(node: Node): boolean {
  const name = nameOf(node);
  if (node.language === 'rust')
    return attributesOf(node).length === 0 && node.text.startsWith('fn ') && name !== 'main';
  return node.language === 'python' && node.parent?.kind !== 'decorated_definition' && !KNOWN_ROLE.test(name);
}

/** New functions that are written like tests, but that no runner collects and nothing calls. */
export function unregisteredTests(file: string, nodes: Node[]): Draft[] {
  if (!isSuiteFile(file) && !file.endsWith('.rs')) return [];
  return nodes.flatMap((node) => {
    if (!node.is('function') || !/^\s+(self\.)?assert/m.test(node.text) || parametersOf(node).length > 0) return [];
    const name = nameOf(node);
    const isInner = node.ancestors.some(
      (above) => above.is('function') || (above.is('class') && !/^class \w*(Test|\(.*Test)/.test(above.text)),
    );
    if (isInner || !isPassedOver(node) || node.source.text.split(name).length > 2) return [];
    const evidence = `${name} asserts like a test, but no runner collects it and nothing calls it.`;
    return { kind: 'test-not-run', file, line: node.line, subject: name, evidence };
  });
}
