import { parseAreas } from './areas.ts';
import { oneLine } from '../../../lib/format.ts';
import { nearest } from '../../../lib/nearest.ts';
import { emptyPipeline, PIPELINE_ROLES } from './pipeline.ts';
import { namesIn, type ParsedPipeline, parsePipelineSection, readOverride } from './pipeline-section.ts';
import { EFFORTS } from './size.ts';

/** A reply typed at a gate, taken apart. */
export interface Corrections extends ParsedPipeline {
  /** The corrections as typed. */
  applied: string[];
  /** For the ledger, as open questions. */
  notes: string[];
  /** The rest, which is meant for the agent. */
  feedback: string;
}

/** Short words must match exactly, since any of them would pass for a typo of "pm". */
const namesRoles = (value: string) =>
  namesIn(value).every((name) => name === 'pm' || (name.length > 3 && nearest(name, PIPELINE_ROLES)));

/** "add caching" is feedback, and "add security-reviewer" a correction: the value tells which. */
const FITS: Record<string, (value: string) => boolean> = {
  skip: namesRoles,
  add: namesRoles,
  effort: (value) => !/\s/.test(value) || nearest(value, EFFORTS) !== undefined,
  size: (value) => /^[a-z]{1,3}$/i.test(value),
  'auto-fix': (value) => /^\d+$/.test(value),
  areas: (value) => parseAreas(value).areas !== undefined && parseAreas(value).warnings.length <= 1,
};

function readCorrection(corrections: Corrections, part: string): boolean {
  const words = part.trim().replace(/\.$/, '');
  const every = /^every (gate|wave)$/i.exec(words)?.[1]?.toLowerCase();
  if (every) corrections.pipeline[every === 'gate' ? 'everyGate' : 'everyWave'] = true;
  const [, typedKey = '', value = ''] =
    /^(skip|add|effort|size|auto-fix|areas)(?::\s*|\s+)(?:the\s+)?(\S.*)$/i.exec(words) ?? [];
  const key = typedKey.toLowerCase();
  const fits = FITS[key]?.(value) ?? false;
  if (fits) readOverride(corrections, key, value);
  if (fits || every) corrections.applied.push(words);
  return fits || every !== undefined;
}

const BETWEEN_CORRECTIONS = /;|(?:,|\sand)\s(?=\s*(?:skip|add|effort|size|auto-fix|areas|every)\b)/i;

export function parseCorrections(text: string): Corrections {
  const section = parsePipelineSection(text);
  const above = text.slice(0, text.search(/^[ \t]*#.*kairos pipeline/im)).trim();
  if (section) return { ...section, applied: ['a pipeline section'], notes: [], feedback: above };
  const corrections: Corrections = { pipeline: emptyPipeline(), warnings: [], applied: [], notes: [], feedback: '' };
  const feedback = text.split(/\r?\n/).flatMap((line) => {
    const note = /^\s*note:\s*(\S.*)/i.exec(line)?.[1];
    if (note) corrections.notes.push(note);
    if (note) return [];
    const parts = oneLine(line).split(BETWEEN_CORRECTIONS);
    const rest = parts.filter((part) => !readCorrection(corrections, part));
    return rest.length === parts.length ? line : rest;
  });
  return { ...corrections, feedback: feedback.join('\n').trim() };
}
