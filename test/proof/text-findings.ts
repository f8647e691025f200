import { auditText } from '../../src/proof/audits/index.ts';

/** What the text rules find in `[path, before, after]` files. Only a rule that searches the base needs a repo. */
export async function textFindings(files, mayChangeTests = []) {
  const tree = { entries: new Map() };
  const change = { base: tree, head: tree, files: files.map(([path, before, after]) => ({ path, before, after })) };
  return (await auditText({}, change, { mayChangeTests })).drafts;
}
