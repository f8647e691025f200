import type { Format } from './formats.ts';

/** The links of the chain in order, and what each ties to what. */
export const LINKS = {
  adr: 'decision → person',
  spec: 'spec item → decision',
  carried: 'decision → spec items',
  types: 'entry → spec item',
  plan: 'task → spec item, entry',
  code: 'code → entry',
  tests: 'test → criterion',
};
export type Link = keyof typeof LINKS;

export const COLORS = ['red', 'yellow', 'blue'] as const;
export type Color = (typeof COLORS)[number];

export const JUDGES = [
  'ref-verifier-chain1',
  'ref-verifier-chain2',
  'obligation-fulfillment-verifier',
  'waiver-verifier',
  'dry-checker',
] as const;

/** What a judge is asked: whether the evidence bears out the claim. */
export interface Case {
  judge: (typeof JUDGES)[number];
  claim: string;
  evidence: string;
  hash: string;
}

export interface Signal {
  link: Link | 'dry';
  id: string;
  color: Color;
  /** The text of the decision, item, entry or task. */
  text: string;
  /** The ids of the signals that it rests on. */
  restsOn: string[];
  /** For a criterion, the tests that are bound to it. */
  tests?: string[];
  /** Why it has this color. A plain blue has no reason. */
  why?: string;
  /** Who or what must act for it to turn blue, if not its author. */
  awaits?: 'judge' | 'signature' | 'record' | 'person';
  /** Present while a judge or a person has yet to settle it. */
  case?: Case;
}

export interface Chain {
  track: string;
  title: string;
  /** The worst of its signals. */
  color: Color;
  signals: Signal[];
}

export type Hash = (text: string) => string;
export type Rating = Pick<Signal, 'color' | 'why' | 'awaits' | 'case'>;

export const worstOf = (signals: Signal[]): Color =>
  COLORS.find((color) => signals.some((signal) => signal.color === color)) ?? 'blue';

/** `1 red, 12 blue`. */
export function describeColors(signals: Signal[]): string {
  const counts = COLORS.map((color) => [signals.filter((signal) => signal.color === color).length, color] as const);
  return counts.flatMap(([count, color]) => (count > 0 ? `${count} ${color}` : [])).join(', ');
}

export const describeSignal = ({ id, why }: Signal): string => `${id}: ${why}`;

export const shortHash = (hash: string): string => hash.slice(0, 16);

/**
 * Gives a claim the color of the verdict on record for exactly this claim and evidence. Where `syntax` is given, it
 * stands for the evidence, and a verdict on the same text, as 0.1.0 recorded them, is noted in `renewed`.
 */
export function verdictReader(file: Format<'verdicts'> | undefined, hash: Hash, renewed: Record<string, string> = {}) {
  const byHash = new Map(file?.verdicts.map((verdict) => [shortHash(verdict.hash), verdict]));
  return (judge: Case['judge'], claim: string, evidence: string, syntax?: string): Rating => {
    const hashOf = (subject: string) => shortHash(hash(`${judge}\0${claim}\0${subject}`));
    const open = { judge, claim, evidence, hash: hashOf(syntax ?? evidence) };
    const byText = syntax === undefined || byHash.has(open.hash) ? open.hash : hashOf(evidence);
    if (byText !== open.hash && byHash.has(byText)) renewed[byText] = open.hash;
    const { verdict, quote = '', reason = 'no reason was given', signed } = byHash.get(byText) ?? {};
    if (!verdict) return { color: 'yellow', why: 'not judged as it now stands', awaits: 'judge', case: open };
    if (signed) {
      const why = verdict === 'pass' ? `waived by ${signed.by}` : `${signed.by} overruled ${judge}: ${signed.reason}`;
      return { color: 'blue', why };
    }
    if (verdict === 'fail') return { color: 'red', why: `${judge} fails it: ${reason}`, case: open };
    const isMisquoted = file?.schema_version === 1 && !quotes(evidence, quote);
    const doubt = verdict === 'pending' ? reason : isMisquoted ? misquoted(quote) : undefined;
    if (doubt !== undefined)
      return { color: 'red', why: `${judge} did not settle it: ${doubt}`, awaits: 'judge', case: open };
    if (judge !== 'waiver-verifier') return { color: 'blue' };
    return { color: 'yellow', why: `a person must sign its waiver: ${evidence}`, awaits: 'signature', case: open };
  };
}

const SHORTEST_QUOTE = 8;

export const misquoted = (quote: string): string => `its quotation does not occur in the evidence: "${quote}"`;

const plainWords = (text: string) =>
  text
    .replace(/[*`]/g, '')
    .replace(/['"‘’“”]/g, '"')
    .replace(/\s+/g, ' ')
    .trim();

/** Whether a quotation is really in the evidence. Line breaks, emphasis and the style of quotes may differ. */
export function quotes(evidence: string, quote: string): boolean {
  if (quote.trim().length >= SHORTEST_QUOTE && evidence.includes(quote)) return true;
  const [whole, part] = [plainWords(evidence), plainWords(quote)];
  return part.length >= Math.min(SHORTEST_QUOTE, whole.length) && whole.includes(part);
}
