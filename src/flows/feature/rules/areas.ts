import { suggest } from '../../../lib/nearest.ts';
import { AREAS, type Area, type Pipeline } from './pipeline.ts';

const SYNONYMS = new Map<string, readonly Area[]>([
  ['all', AREAS],
  ['analisi', ['analysis']],
  ['sviluppo', ['development']],
]);

/** The areas in a typed list, with a warning for each word that is none. */
export function parseAreas(text: string): { areas?: Area[]; warnings: string[] } {
  const words = (text.toLowerCase().match(/\p{L}+/gu) ?? []).filter((word) => word !== 'and' && word !== 'areas');
  const named = words.flatMap((word): readonly string[] => SYNONYMS.get(word) ?? [word]);
  const areas = AREAS.filter((area) => named.includes(area));
  const unknown = named.filter((word) => !areas.includes(word as Area));
  return {
    areas: areas.length > 0 ? areas : undefined,
    warnings: unknown.map((word) => `"${word}" is not an area. ${suggest(word, ['all', ...AREAS])}`),
  };
}

const PHRASES: [RegExp, Pick<Pipeline, 'areas'> & Partial<Pipeline>][] = [
  [/^make ready\b/, { areas: ['analysis'], add: ['pm', 'architect'] }],
  [/^analy[sz]e\b/, { areas: ['analysis'] }],
  [/^implement\b/, { areas: [...AREAS] }],
  // "Wrap up long lines" asks for code.
  [/^(finali[sz]e|wrap up)( (it|this|(the|this|my) (branch|work|change|feature)|\S*\d))?[.!]?$/, { areas: ['review'] }],
];

/** Only a request's first words count: in "fix the analyze command" the verb says nothing about the run. */
export function areasInPhrase(request: string): Partial<Pipeline> | undefined {
  const opening = request
    .slice(0, 100)
    .trim()
    .toLowerCase()
    .replace(/^(please\s+)?(help me\s+)?/, '');
  return PHRASES.find(([pattern]) => pattern.test(opening))?.[1];
}

export function readsAsBug(request: string): boolean {
  return /\b(bugs?|crash(es|ed)?|broken|regression|throws?|exception|traceback|stack ?trace|fails?|(does ?n[o']t|not) work(ing)?)\b/i.test(
    request,
  );
}
