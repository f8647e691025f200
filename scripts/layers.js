// A linter rule: a folder of src/ may import only from the rows below its own. docs/architecture.md says what each holds.
import { dirname, relative, resolve } from 'node:path';

const ROWS = [
  ['cli'],
  ['mcp', 'web'],
  ['app'],
  ['fleet', 'editor'],
  ['flows'],
  ['flows/feature', 'flows/brain', 'flows/track', 'flows/standalone'],
  ['flows/shared'],
  ['steps'],
  ['trackers'],
  ['artifacts'],
  ['hosts'],
  ['proof', 'contracts'],
  ['engine'],
  ['workspace'],
  ['settings'],
  ['lib'],
];

const SOURCE = resolve(import.meta.dirname, '../src');
const rowOf = (folder) => ROWS.findIndex((row) => row.includes(folder));

function folderOf(file) {
  const [top, inner, ...rest] = relative(SOURCE, file).split('/');
  return top === 'flows' && rest.length > 0 ? `${top}/${inner}` : top;
}

function create(context) {
  const from = folderOf(context.filename);

  function check(node) {
    const path = node.source?.value;
    if (!path?.startsWith('.')) return;
    const to = folderOf(resolve(dirname(context.filename), path));
    if (to === from || to === '..' || rowOf(to) > rowOf(from)) return;
    context.report({ node, message: `${from}/ may not import ${to}/, which is not below it.` });
  }

  return {
    Program(node) {
      if (rowOf(from) === -1) context.report({ node, message: `Give src/${from} a row in scripts/layers.js.` });
    },
    ImportDeclaration: check,
    ImportExpression: check,
    TSImportType: check,
    ExportAllDeclaration: check,
    ExportNamedDeclaration: check,
  };
}

export default { meta: { name: 'kairos' }, rules: { layers: { create } } };
