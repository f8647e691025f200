import { lastResult, type RunRecord } from '../../../engine/record.ts';
import { parseCorrections } from './corrections.ts';
import { parseKeyValue } from '../../../lib/key-value.ts';
import { linesOf, sectionLines } from '../../../lib/markdown.ts';
import { amendPipeline, emptyPipeline, isImplementer, type Pipeline } from './pipeline.ts';
import { PIPELINE_HEADING, parsePipelineSection } from './pipeline-section.ts';
import type { Report } from '../../../artifacts/report.ts';

const BOX = /^\s*(?:[-*+•]\s*)?\\?\[\s*x?\s*\\?\]/i;

/** What the person has changed about the pipeline at the run's gates. */
export function correctionsOf(record: RunRecord): Pipeline {
  const typed = record.answers.flatMap(({ answer }) =>
    answer.choice === 'changes' ? parseCorrections(answer.text ?? '').pipeline : [],
  );
  // Only the report knows whom an answer of "skip" passed over.
  const overrides = lastResult<Report>(record, ['report'])?.settings?.overrides as Partial<Pipeline> | undefined;
  const skips = record.answers.some(({ answer }) => answer.choice === 'skip')
    ? [{ ...emptyPipeline(), ...overrides }]
    : [];
  return [...typed, ...skips].reduce(amendPipeline, emptyPipeline());
}

function linesFor({ size, effort, areas, autoFix, skip, add, checklist, epic, analysis }: Pipeline): string[] {
  const agents = (roles: string[]) => roles.map((role) => (role === 'implementer' ? role : `${role}-agent`));
  const chosen = checklist
    ? {}
    : { Size: size, Areas: areas?.join(', '), Skip: agents(skip).join(', '), Add: agents(add).join(', ') };
  const values = { Effort: effort, 'Auto-fix': autoFix, Epic: epic, Analysis: analysis, ...chosen };
  const lines = Object.entries(values).flatMap(([key, value]) =>
    value === undefined || value === '' ? [] : `- ${key}: ${value}`,
  );
  if (!checklist) return lines;
  const dropsImplementer = skip.includes('implementer') || add.some(isImplementer);
  const kept = checklist.filter((role) => !skip.includes(role) && !(dropsImplementer && isImplementer(role)));
  return [...agents([...new Set([...kept, ...add])]).map((agent) => `- [x] ${agent}`), ...lines];
}

const isSetting = (line: string) =>
  BOX.test(line) || /^(size|effort|areas|auto-fix.*|skip|add|epic|analysis)$/.test(parseKeyValue(line)?.key ?? '');

const amended = (description: string, corrections: Pipeline) =>
  linesFor(amendPipeline(parsePipelineSection(description)?.pipeline ?? emptyPipeline(), corrections));

/** The section alone, as it is after the corrections. */
export const correctedSection = (description: string, corrections: Pipeline): string =>
  `## ${PIPELINE_HEADING}\n\n${amended(description, corrections).join('\n')}`;

/** A description with the corrections merged into its section. Every line that is no setting stays as it is. */
export function withCorrections(description: string, corrections: Pipeline): string {
  if (!parsePipelineSection(description))
    return `${description.trimEnd()}\n\n${correctedSection('', corrections)}\n`.trimStart();
  const settings = amended(description, corrections);
  // A template may hold the section a second time, in a comment.
  const visible = description.replace(/<!--(?:[\s\S]*?-->|[\s\S]*$)/g, (comment) => comment.replace(/[^\r\n]/g, ''));
  const marked = linesOf(visible);
  const start = marked.findIndex(({ line, inCode }) => !inCode && sectionLines(line, PIPELINE_HEADING)) + 1;
  const section = sectionLines(visible, PIPELINE_HEADING) ?? [];
  const first = Math.max(0, section.findIndex(isSetting));
  const lines = linesOf(description).flatMap(({ line }, index) => [
    ...(index === start + first ? settings : []),
    ...(isSetting(section[index - start] ?? '') ? [] : [line]),
  ]);
  return [...lines, ...(section.length === 0 && start === marked.length ? settings : [])].join(
    description.includes('\r\n') ? '\r\n' : '\n',
  );
}

export const hasCorrections = (corrections: Pipeline): boolean =>
  linesFor(corrections).length > 0 || Boolean(corrections.checklist);
