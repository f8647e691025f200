import { parseAreas } from './areas.ts';
import { oneLine } from '../../../lib/format.ts';
import { parseKeyValue } from '../../../lib/key-value.ts';
import { sectionLines } from '../../../lib/markdown.ts';
import { nearest, suggest } from '../../../lib/nearest.ts';
import {
  emptyPipeline,
  isImplementer,
  MOST_AUTO_FIXES,
  PIPELINE_ROLES,
  type Pipeline,
  type PipelineRole,
} from './pipeline.ts';
import { roleName } from '../../../lib/role-names.ts';
import { EFFORTS, SIZES } from './size.ts';

export const PIPELINE_HEADING = 'KAIROS Pipeline';

const LONGEST_LINE = 1000;

export interface ParsedPipeline {
  pipeline: Pipeline;
  /** What was ignored, and why. */
  warnings: string[];
}

/** Named in checklists that KAIROS wrote, and no choice of ours to make. */
const TOLERATED =
  /^(orchestrator|context-extractor|retrospective|improvement-advisor|dependency-audit|teammate-\w+|none)$/;

export const namesIn = (value: string): string[] =>
  value
    .split(/,|\s+(?:and|&)\s+/)
    .map((name) => roleName(name.replace(/\.$/, '')))
    .filter(Boolean);

function knownRoles(names: string[], warnings: string[]): PipelineRole[] {
  return names.flatMap((name) => {
    const role = PIPELINE_ROLES.find((candidate) => candidate === name);
    if (!role && !TOLERATED.test(name)) warnings.push(`"${name}" is not an agent. ${suggest(name, PIPELINE_ROLES)}`);
    return role ?? [];
  });
}

function choice<T extends string>(key: string, typed: string, valid: readonly T[], warnings: string[]): T | undefined {
  const found = valid.find((candidate) => candidate === typed);
  if (!found) warnings.push(`"${typed}" is not a valid ${key}. ${suggest(typed, valid)}`);
  return found;
}

type Reader = (value: string, parsed: ParsedPipeline) => Partial<Pipeline>;

function autoFix(value: string, { warnings }: ParsedPipeline): Partial<Pipeline> {
  if (/^\d+$/.test(value)) return { autoFix: Math.min(Number(value), MOST_AUTO_FIXES) };
  warnings.push(`"${value}" is not a number of auto-fix rounds, from 0 to ${MOST_AUTO_FIXES}.`);
  return {};
}

const READERS: Record<string, Reader> = {
  size: (value, { warnings }) => ({ size: choice('size', value.toUpperCase(), SIZES, warnings) }),
  effort: (value, { warnings }) => ({
    effort: choice('effort', value.toLowerCase().replace(/[\s-]+/g, '_'), EFFORTS, warnings),
  }),
  areas(value, parsed) {
    const { areas, warnings } = parseAreas(value);
    parsed.warnings.push(...warnings);
    return { areas };
  },
  'auto-fix': autoFix,
  skip: (value, { pipeline, warnings }) => ({ skip: [...pipeline.skip, ...knownRoles(namesIn(value), warnings)] }),
  add: (value, { pipeline, warnings }) => ({ add: [...pipeline.add, ...knownRoles(namesIn(value), warnings)] }),
  epic: (value) => ({ epic: value }),
  analysis(value, { warnings }) {
    const folder = value.replace(/^\.kairos\/|\/$/g, '');
    if (/^\w[\w.-]*$/.test(folder)) return { analysis: folder };
    warnings.push(`"${value}" is not the name of a folder under .kairos/.`);
    return {};
  },
};

/** Sets one `Key: value` of an override block. */
export function readOverride(parsed: ParsedPipeline, key: string, typed: string): void {
  const value = typed.replace(/[*`]/g, '').trim();
  const guess = nearest(key, Object.keys(READERS));
  if (guess && guess !== key) parsed.warnings.push(`"${key}" is not a key of the pipeline. Did you mean "${guess}"?`);
  if (guess !== key || !value) return;
  const read = Object.entries(READERS[key]?.(value, parsed) ?? {});
  Object.assign(parsed.pipeline, Object.fromEntries(read.filter(([, setting]) => setting !== undefined)));
}

function withChecklist({ pipeline, warnings }: ParsedPipeline, ticked: string[]): ParsedPipeline {
  const checklist = knownRoles(ticked.map(roleName), warnings);
  if (checklist.filter(isImplementer).length > 1) {
    return { pipeline: emptyPipeline(), warnings: ['The checklist ticks two implementers, so it is ignored.'] };
  }
  const { size: _size, areas: _areas, ...honoured } = pipeline;
  return { pipeline: { ...honoured, skip: [], add: [], checklist }, warnings };
}

/** The `## KAIROS Pipeline` section of a text, as an override block or as a checklist. */
export function parsePipelineSection(text: string): ParsedPipeline | undefined {
  const lines = sectionLines(text.replace(/<!--(?:[\s\S]*?-->|[\s\S]*$)/g, ''), PIPELINE_HEADING)?.map((line) =>
    oneLine(line, LONGEST_LINE),
  );
  if (!lines) return undefined;
  const parsed: ParsedPipeline = { pipeline: emptyPipeline(), warnings: [] };
  const { pipeline, warnings } = parsed;
  const boxes = lines.flatMap((line) => {
    const box = /^\s*(?:[-*+•]\s*)?\\?\[\s*(x?)\s*\\?\]\s*([\w`*@:-]+)/i.exec(line);
    return box ? { ticked: Boolean(box[1]), name: box[2]?.replace(/:$/, '') ?? '' } : [];
  });
  const olderBudgets: number[] = [];
  for (const { key, value } of lines.flatMap((line) => parseKeyValue(line) ?? [])) {
    if (key.startsWith('auto-fix-after-')) olderBudgets.push(autoFix(value, parsed).autoFix ?? 0);
    else readOverride(parsed, key, value);
  }
  if (olderBudgets.length > 0) pipeline.autoFix ??= Math.max(...olderBudgets);
  if (boxes.length > 0)
    return withChecklist(
      parsed,
      boxes.flatMap(({ ticked, name }) => (ticked ? name : [])),
    );

  const both = pipeline.skip.filter((role) => pipeline.add.includes(role));
  warnings.push(...both.map((role) => `${role} is both skipped and added, so its rule decides.`));
  pipeline.skip = pipeline.skip.filter((role) => !both.includes(role));
  pipeline.add = pipeline.add.filter((role) => !both.includes(role));
  return parsed;
}
