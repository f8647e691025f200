import type { Document } from 'yaml';
import { yaml } from '../../../lib/yaml.cjs';
import { linesOf, sectionLines, splitFrontmatter } from '../../../lib/markdown.ts';

export interface Decision {
  id: string;
  /** Its section of the record, with the heading. */
  text: string;
  /** `superseded` or `deprecated`, where it or its whole record is. */
  retired?: string;
  /** Where it comes from: a person, or a review's finding. Undefined if the front matter names neither. */
  ground?: 'person' | 'finding';
}

export interface Adr {
  decisions: Decision[];
  /** Why it can't be read. */
  problem?: string;
  /** Whether the problem is in the front matter, and not in the text. */
  hasBadHead?: boolean;
}

type Fields = Record<string, unknown>;

export const normalized = (text: string): string => `${text.replace(/\r\n?/g, '\n').trim()}\n`;

/** What is hashed and judged, so that a checkout's line ends and an editor's tidying are no edit. */
export const wording = (text: string): string =>
  normalized(text)
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n');

interface Head {
  status?: unknown;
  decisions: Fields[];
}

function headOf(document: Document): Head {
  const { isMap, isSeq } = yaml();
  const listed = document.get('decisions');
  const decisions = isSeq(listed) ? listed.items.map((item) => (isMap(item) ? item.toJS(document) : {})) : [];
  return { status: document.get('status'), decisions };
}

/** The front matter, or what is wrong with it. */
function parseHead(head: string): Head | string {
  const document = yaml().parseDocument(head);
  const [error] = document.errors;
  if (error) return error.message.replace(/\n.*/s, '');
  return document.contents && !yaml().isMap(document.contents) ? 'it has no keys' : headOf(document);
}

/** `superseded` or `deprecated`, however the rest of a status is worded. */
const retirement = (status: unknown) =>
  /^\W*(superseded|deprecated)\b/i.exec(typeof status === 'string' ? status : '')?.[1]?.toLowerCase();

/** The sections whose heading starts with a decision's id. A record with none has one decision, its Decision section. */
function sectionsIn(body: string, listed: string[]): [id: string, text: string][] {
  const found: { id: string; level: number; lines: string[] }[] = [];
  let open: (typeof found)[number] | undefined;
  for (const { line, inCode } of linesOf(body)) {
    const [, marks = '', word = ''] = (!inCode && /^ {0,3}(#{1,6})\s*[*_`]*([\w-]*)/.exec(line)) || [];
    const id = listed.includes(word) ? word : /^D\d+(?![a-z\d])/i.exec(word)?.[0].toUpperCase();
    if (open && marks && marks.length <= open.level) open = undefined;
    if (id && id !== open?.id && marks.length > 1) found.push((open = { id, level: marks.length, lines: [] }));
    open?.lines.push(line);
  }
  if (found.length > 0) return found.map(({ id, lines }) => [id, lines.join('\n').trim()]);
  const only = (sectionLines(body, 'Decision') ?? sectionLines(body, 'Decision Outcome'))?.join('\n').trim();
  return only ? (listed.length > 0 ? listed : ['D1']).map((id) => [id, only]) : [];
}

function groundOf({ review_finding_ref, user_decision_ref, grandfathered }: Fields = {}): Decision['ground'] {
  if (review_finding_ref) return 'finding';
  return user_decision_ref || grandfathered === true ? 'person' : undefined;
}

export function parseAdr(text: string): Adr {
  const { head, body } = splitFrontmatter(wording(text));
  const fields = parseHead(head);
  if (typeof fields === 'string')
    return { decisions: [], hasBadHead: true, problem: `its front matter can't be read: ${fields}` };
  const listed = new Map(fields.decisions.map((each) => [String(each.id), each]));
  const section = /^#+\W*status\W*$/im.test(body) ? sectionLines(body, 'Status')?.join('\n') : undefined;
  const whole = retirement(fields.status) ?? retirement(section);
  const decisions = sectionsIn(body, [...listed.keys()]).map(([id, text]) => {
    const own = listed.get(id);
    return { id, text, retired: retirement(own?.status) ?? whole, ground: groundOf(own) };
  });
  if (decisions.length === 0)
    return { decisions, problem: 'it has no decision, such as a section headed "### D1: what is decided"' };
  const twice = decisions.find(({ id }, index) => decisions.findIndex((other) => other.id === id) < index);
  return twice ? { decisions: [], problem: `two decisions are named ${twice.id}` } : { decisions };
}

/** A record with new text under its old front matter. */
export function withBody(earlier: string, text: string): string {
  const { head } = splitFrontmatter(earlier);
  return normalized(`${head && `---\n${head}\n---\n\n`}${splitFrontmatter(normalized(text)).body}`);
}

/** Notes in a readable record's front matter that a person made each decision. The rest stays as it is. */
export function adopt(text: string, adrId: string, reference: string): string {
  const { decisions } = parseAdr(text);
  if (decisions.every(({ ground }) => ground === 'person')) return normalized(text);
  const { head, body } = splitFrontmatter(normalized(text));
  const { isSeq, parseDocument, YAMLSeq } = yaml();
  const document: Document = parseDocument(head);
  if (!document.has('adr_id')) document.set('adr_id', adrId);
  if (!isSeq(document.get('decisions'))) document.set('decisions', new YAMLSeq());
  const ids = headOf(document).decisions.map(({ id }) => String(id));
  for (const { id } of decisions.filter(({ ground }) => ground !== 'person')) {
    if (!ids.includes(id)) {
      ids.push(id);
      document.addIn(['decisions'], document.createNode({ id, status: 'accepted' }));
    }
    document.setIn(['decisions', ids.indexOf(id), 'user_decision_ref'], reference);
    document.deleteIn(['decisions', ids.indexOf(id), 'review_finding_ref']);
  }
  return `---\n${document.toString({ lineWidth: 0 })}---\n\n${body}\n`;
}
