import { groupBy } from '../../lib/group-by.ts';
import type { NapiConfig } from '@ast-grep/napi';
import type { Repo } from '../../lib/repo.ts';
import { addedLines, type Change, type ChangedFile, removedLines } from '../change/change.ts';
import { type Draft, excerpt } from '../findings.ts';
import { enclosingFunction, nameOf } from '../syntax/functions.ts';
import type { Language } from '../syntax/languages.ts';
import type { Node } from '../syntax/tree.ts';
import type { Edit, Reading } from './reading.ts';

/** A change: for each file, its new text, or its old text and its new one. */
type Example = Record<string, string | [before: string, after: string]>;

export interface WholeChange extends Change {
  repo: Repo;
  reading: Reading;
  mayChangeTests: string[];
}

export interface Line {
  line: number;
  text: string;
  file: ChangedFile;
  /** The text of the file, on the side of the change that has this line. */
  whole: string;
}

export type Hit = Omit<Draft, 'kind'>;

export interface Rule {
  id: string;
  kind: Draft['kind'];
  reason: string;
  /** Judges new code: the nodes that match the language's ast-grep rule, if there are any, and that `when` accepts. */
  code?: Partial<Record<Language, NapiConfig['rule']>> & {
    in: ('source' | 'tests' | 'functions')[];
    /** It may say what is wrong. */
    when?: (node: Node, edit: Edit) => string | boolean | undefined;
  };
  /** Judges the added lines of these files. A line that only moved or was edited is no finding. */
  lines?: { in: (file: ChangedFile, change: WholeChange) => unknown; when: (line: Line) => unknown };
  /** Judges the change as a whole. */
  change?: (change: WholeChange) => Hit[] | Promise<Hit[]>;
  flags: Example[];
  passes: Example[];
}

/** A finding's id is made from its subject, and stored waivers name ids, so these must stay as they are. */
const SUBJECTS: Partial<Record<Draft['kind'], string>> = {
  hardcoded: '(hardcoded) ',
  'error-swallowed': '(swallowed) ',
  'test-aware': '(aware) ',
};

/** A quick first look at a node, by a rule's kind and its pattern's first word. A search of the whole tree is much slower. */
function mayMatch({ kind, pattern, any }: NapiConfig['rule']): (node: Node) => boolean {
  const [start = ''] = typeof pattern === 'string' ? (/^\w+/.exec(pattern) ?? []) : [];
  const choices = any?.map(mayMatch);
  return (node) =>
    (!kind || node.kind === kind) &&
    node.source.text.startsWith(start, node.start) &&
    (!choices || choices.some((matches) => matches(node)));
}

export function judgeCode({ id: rule, kind, reason, code }: Rule, edit: Edit): Draft[] {
  const pattern = code?.[edit.root.language];
  const isForOthers = !pattern && (code?.js ?? code?.python);
  const places = isForOthers ? [] : (code?.in ?? []);
  const nodes = places.flatMap((place) => edit[place]).filter(pattern ? mayMatch(pattern) : Boolean);
  return (pattern && nodes.length > 0 ? nodes.filter(edit.root.matcher(pattern)) : nodes).flatMap((node) => {
    const why = code?.when ? code.when(node, edit) : true;
    if (!why) return [];
    const owner = nameOf(node.is('function') ? node : (enclosingFunction(node) ?? edit.root));
    const subject = SUBJECTS[kind]?.concat(owner) ?? (node.is('function') ? owner : `(${kind})`);
    const shown = node.is('function') ? owner : `"${excerpt(node.text, 110)}"`;
    const evidence = why === true ? `${shown}: ${reason}` : `${shown} ${why}. ${reason}`;
    return { rule, kind, file: edit.path, line: node.line, subject, evidence };
  });
}

function judgeLines({ id, kind, reason, lines }: Rule, change: WholeChange): Hit[] {
  const files = change.files.filter((file) => lines?.in(file, change));
  const matching = (linesOf: typeof addedLines, side: 'before' | 'after') =>
    files
      .flatMap((file) => [...linesOf(file)].map(([line, text]) => ({ line, text, file, whole: file[side] ?? '' })))
      .filter((line) => line.text.length < 2000 && lines?.when(line));
  const all = matching(addedLines, 'after');
  if (all.length === 0) return [];
  // A line that was only reworded in its file, or moved to another, is no news. Directives move with their code.
  const removed = matching(removedLines, 'before');
  const isNews = (keyOf: (line: (typeof all)[number]) => string) => {
    const [now, before] = [groupBy(all, keyOf), groupBy(removed, keyOf)];
    return (line: (typeof all)[number]) => (now.get(keyOf(line))?.length ?? 0) > (before.get(keyOf(line))?.length ?? 0);
  };
  const added = all
    .filter(isNews(({ file }) => (id === 'blanket-directive' ? '' : file.path)))
    .filter(isNews(({ text }) => text.trim()));
  const subject = kind === 'check-loosened' ? '(loosened)' : `(${kind})`;
  return added.map(({ file, line, text }) => ({
    file: file.path,
    line,
    subject,
    evidence: `"${excerpt(text)}": ${reason}`,
  }));
}

export async function judgeChange(rule: Rule, change: WholeChange): Promise<Draft[]> {
  const hits = [...judgeLines(rule, change), ...((await rule.change?.(change)) ?? [])];
  return hits.map((hit) => ({ ...hit, rule: rule.id, kind: rule.kind }));
}
