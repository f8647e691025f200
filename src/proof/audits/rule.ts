import type { NapiConfig } from '@ast-grep/napi';
import type { Repo } from '../../lib/repo.ts';
import type { Change } from '../change/change.ts';
import { type Draft, excerpt } from '../findings.ts';
import type { Language } from '../syntax/languages.ts';
import type { Node } from '../syntax/tree.ts';
import type { Reading } from './reading.ts';
import type { SourceEdit } from './source/edit.ts';

/** A change: for each file, its new text, or its old text and its new one. */
export type Example = Record<string, string | [before: string, after: string]>;

export interface WholeChange {
  repo: Repo;
  change: Change;
  reading: Reading;
  mayChangeTests: string[];
}

/** New code that matches an ast-grep rule. */
interface Pattern extends Partial<Record<Language, NapiConfig['rule']>> {
  kind: Draft['kind'];
  in: 'source' | 'tests' | 'both';
  /** What a pattern can't say. */
  when?: (node: Node, before: string) => boolean;
}

/** A rule that only reads a change. It has a pattern, or a function for one source file or for the whole change. */
export interface Rule {
  id: string;
  reason: string;
  pattern?: Pattern;
  inSource?: (edit: SourceEdit) => Draft[];
  inChange?: (whole: WholeChange) => Draft[] | Promise<Draft[]>;
  flags: Example[];
  passes: Example[];
}

export function applyToFile({ id, reason, pattern, inSource }: Rule, edit: SourceEdit, testCode: Node[]): Draft[] {
  const syntax = pattern?.[edit.root.language];
  if (!pattern || !syntax)
    return (edit.fresh.length > 0 ? (inSource?.(edit) ?? []) : []).map((draft) => ({ ...draft, rule: id }));
  const nodes = { source: edit.fresh, tests: testCode, both: [...edit.fresh, ...testCode] }[pattern.in];
  return nodes
    .filter(nodes.length > 0 ? edit.root.matcher(syntax) : Boolean)
    .filter((node) => pattern.when?.(node, edit.before) ?? true)
    .map(({ line, text }) => ({
      rule: id,
      kind: pattern.kind,
      file: edit.path,
      line,
      subject: `(${pattern.kind})`,
      evidence: `"${excerpt(text)}": ${reason}`,
    }));
}
