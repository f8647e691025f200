import type { Severity } from '../../engine/rows.ts';

/** The meaning of a badge's colour. Each is a class in the style sheet. */
export type Tone = Severity | 'good' | 'bad' | 'waiting' | 'active' | 'neutral';

const WORDS: Record<Tone, string> = {
  critical: 'critical',
  high: 'high',
  medium: 'medium',
  low: 'low',
  good: 'ready secure complete done verified pass passed ok covered proven resolved answered approve',
  bad: 'needs_fixes vulnerabilities_found blocked too_big fail failed gap unmet',
  waiting:
    'waiting pending_approval needs_attention needs_input partial questions open unverified unproven unfinished changes',
  active: 'running in_progress manual modified changed',
  neutral: 'stopped interrupted reported pending later deferred dropped unknown skip',
};

const TONES = new Map(
  Object.entries(WORDS).flatMap(([tone, words]) => words.split(' ').map((word) => [word, tone as Tone])),
);

/** The tone of a status as Kairos or KAIROS writes it: `NEEDS_FIXES`, `🔴 open`, `High`. */
export const toneOf = (status: string): Tone | undefined =>
  TONES.get((status.toLowerCase().match(/[a-z]+/g) ?? []).join('_'));

const DISPOSITION_TONES: [RegExp, Tone][] = [
  [/accept/i, 'good'],
  [/mitigate/i, 'active'],
  [/escalate/i, 'waiting'],
  [/refute/i, 'bad'],
];

export const dispositionTone = (name: string): Tone =>
  DISPOSITION_TONES.find(([pattern]) => pattern.test(name))?.[1] ?? 'neutral';

/** `needs_fixes` as `Needs fixes`. */
export function label(name: string): string {
  const words = name.replace(/[_-]+/g, ' ').trim().toLowerCase();
  return words.replace(/\b(qa|pm|tdd|ac|adr)\b|^./g, (letters) => letters.toUpperCase());
}
