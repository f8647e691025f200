import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { OpenGate } from '../../engine/gate.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { describeCheck, describeEvidence } from '../../proof/describe.ts';
import { describeExpectation, describeGap } from '../../proof/gaps/describe.ts';
import { formatCost, formatDollars, oneLine } from '../../lib/format.ts';
import { DISPOSITIONS, gravestFirst, isSerious, placeOf, type Row } from '../../engine/rows.ts';
import { bold, dim, green, plain, red, yellow } from '../../lib/style.ts';

/** The run's folder as seen from here, which may be another linked worktree. */
const artifactFolder = ({ checkout, id }: RunSummary) =>
  join(checkout && existsSync(checkout) ? relative('.', checkout) : '', '.kairos', id);

const LONGEST_LINE = 240;
const OUTPUT_LINES = 10;

const line = (text: string) => oneLine(plain(text), LONGEST_LINE);

function section(title: string, lines: string[], most = Infinity): string[] {
  if (lines.length === 0) return [];
  const more = lines.length > most ? [dim(`and ${lines.length - most} more`)] : [];
  return [bold(title), ...[...lines.slice(0, most), ...more].map((text) => `  ${text}`)];
}

function rowLine(row: Row): string {
  const impact = (isSerious(row) ? red : yellow)(row.impact);
  return `${row.id} ${impact} ${line(`${placeOf(row)} ${row.description}`)} ${dim(`→ ${DISPOSITIONS[row.recommended]}`)}`;
}

function checkLines({ checks = [] }: OpenGate): string[] {
  return checks.flatMap((check) => {
    if (check.passed) return green(line(describeCheck(check)));
    const detail =
      check.failing.length > 0
        ? check.failing.slice(0, OUTPUT_LINES)
        : (check.output ?? '').trim().split('\n').slice(-OUTPUT_LINES);
    return [red(line(describeCheck(check))), ...detail.filter(Boolean).map((text) => dim(`  ${line(text)}`))];
  });
}

/** A gate as one screen of text. Long sections are cut, except what the person must decide on. */
export function describeGate(run: RunSummary, gate: OpenGate): string {
  const cap = run.budgetUsd === undefined ? '' : `; the cap is ${formatDollars(run.budgetUsd)}`;
  const rows = gravestFirst(gate.rows ?? []);
  const attention = (gate.attention ?? []).map((text) => yellow(plain(text).replaceAll('\n', '\n  ')));
  return [
    `${bold(`── ${line(gate.title)} ──`)} ${dim(`${run.id}, gate ${gate.id}`)}`,
    ...section('Since you last saw this', (gate.changed ?? []).map(line), 6),
    ...section(
      'Decided',
      (gate.decided ?? []).map((text) => oneLine(plain(text))),
      24,
    ),
    ...section('Needs you', [
      ...attention,
      ...(gate.questions ?? []).map(({ id, text }) => `${id} ${oneLine(plain(text))}`),
    ]),
    ...section('Rows', rows.map(rowLine), Math.max(10, rows.filter(isSerious).length)),
    ...section(
      'Checks',
      [...checkLines(gate), ...(gate.criteria ?? []).map((evidence) => line(describeEvidence(evidence)))],
      16,
    ),
    ...section(
      'Tests that expect something else now',
      (gate.expectations ?? []).flatMap((changed) => describeExpectation(changed).split('\n').map(line)),
      16,
    ),
    ...section(
      'Gaps in the tests',
      (gate.gaps ?? []).flatMap((gap) => describeGap(gap).split('\n').map(line)),
      20,
    ),
    ...section(
      'Options',
      (gate.options ?? []).map(
        ({ label }, index) => `${index + 1}  ${line(label)}${index === 0 ? dim(' (default)') : ''}`,
      ),
    ),
    ...(gate.asksBecause ? [dim(`Asks because ${gate.asksBecause}.`)] : []),
    ...(gate.artifacts?.length
      ? [dim(`Read or edit: ${gate.artifacts.map((name) => join(artifactFolder(run), name)).join(', ')}`)]
      : []),
    dim(`Spent ${formatCost(run)}${cap}.${gate.next ? ` Next: ${gate.next}.` : ''}`),
  ].join('\n');
}
