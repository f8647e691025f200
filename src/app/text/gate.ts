import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Gap } from '../../engine/evidence.ts';
import type { OpenGate } from '../../engine/gate.ts';
import { DISPOSITIONS, gravestFirst, isSerious, placeOf, type Row } from '../../engine/rows.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { formatCost, formatDollars, listSome, oneLine } from '../../lib/format.ts';
import { bold, dim, green, plain, red, yellow } from '../../lib/style.ts';
import { describeCheck, describeEvidence } from '../../proof/describe.ts';
import { describeExpectation, describeGap } from '../../proof/gaps/describe.ts';

/** The run's folder as seen from here, which may be another linked worktree. */
const artifactFolder = ({ checkout, id }: RunSummary) =>
  join(checkout && existsSync(checkout) ? relative('.', checkout) : '', '.kairos', id);

const OUTPUT_LINES = 6;
const WHOLE_OUTPUT_LINES = 20;

/** The room that a gate has, and how to see what is folded or cut. */
export interface Screen {
  width: number;
  height: number;
  forTheRest: string;
  /** At a prompt, a key opens the artifacts, so their paths are left out. */
  isPrompt?: boolean;
}

type Paint = (text: string) => string;

interface Block {
  title?: string;
  lines: [text: string, paint?: Paint, isNeverCut?: boolean][];
  /** Blocks with the lowest rank are cut first. One with none is never cut. */
  rank?: number;
}

const block = (title: string | undefined, texts: string[] = [], rank?: number, paint?: Paint): Block => ({
  title,
  rank,
  lines: texts.map((text) => [text, paint]),
});

const STACK_FRAME =
  /^\s*(at \S|File ".*", line \d|[\^~]+\s*$|node:internal|npm (ERR!|error) (A complete log|Lifecycle|code|path))/;
const ERROR = /error\b|exception|not found|cannot|can't|could not|no module|no such|denied|refused|panic|fatal/i;

/** The lines of a failed command's output that say why: from its first error on, without stack frames. */
export function causeIn(output = ''): string[] {
  const lines = [
    ...new Set(output.split('\n').flatMap((line) => (line.trim() && !STACK_FRAME.test(line) ? line.trim() : []))),
  ];
  const named = lines.findIndex((line) => /\w*(Error|Exception)\b[^:]{0,40}: /.test(line));
  const first = named === -1 ? lines.findIndex((line) => ERROR.test(line)) : named;
  return first === -1 ? lines.slice(-OUTPUT_LINES) : lines.slice(first, first + OUTPUT_LINES);
}

function checkLines({ checks = [], criteria = [] }: OpenGate, isWhole: boolean): Block['lines'] {
  const proven = criteria.filter(({ state }) => state === 'proven');
  const folded: Block['lines'] =
    isWhole || proven.length === 0 ? [] : [[`✓ Proven by tests: ${proven.map(({ id }) => id).join(', ')}`, green]];
  // One line for all, so that cutting never makes a check look as if it had not run.
  const passing = checks.filter(({ passed }) => passed).map(describeCheck);
  return [
    ...(isWhole || passing.length < 2 ? passing : [passing.join('  ').replaceAll(': passed', '')]).map(
      (text): Block['lines'][number] => [text, green],
    ),
    ...checks.flatMap((check): Block['lines'] => {
      if (check.passed) return [];
      // Where no test passed, the names of the failing ones don't say why.
      const last = isWhole ? (check.output ?? '').trimEnd().split('\n').slice(-WHOLE_OUTPUT_LINES) : [];
      const output = [...causeIn(check.output).filter((line) => !last.some((each) => each.includes(line))), ...last];
      const detail = check.tests?.passed && check.failing.length > 0 ? [listSome(check.failing)] : output;
      return [[describeCheck(check), red], ...detail.map((text): Block['lines'][number] => [`  ${text}`])];
    }),
    ...folded,
    ...criteria.flatMap((each): Block['lines'] =>
      isWhole || !proven.includes(each) ? [[describeEvidence(each)]] : [],
    ),
  ];
}

function rowLines(row: Row): Block['lines'] {
  const what = [row.id, row.impact, placeOf(row), oneLine(row.description)].filter(Boolean).join(' ');
  const fix = row.fix ? `. Fix: ${oneLine(row.fix)}` : '';
  return [[what, isSerious(row) ? red : yellow], [`  → ${DISPOSITIONS[row.recommended]}${fix}`]];
}

/** What it means comes first, since the last lines are cut first. */
function gapLines({ file, line, evidence, reason }: Gap): string[] {
  const lines = evidence.split('\n');
  return [
    `${file}:${line} ${lines.pop()}`,
    ...(reason ? [`  The writer: ${reason}`] : []),
    ...lines.map((text) => `  ${text}`),
  ];
}

const detailLines = (markdown: string) =>
  markdown.split('\n').filter((line) => line.trim() && !/^\s*(```|\|[-:| ]+$)/.test(line));

/** In reading order, which ends with what needs the person. */
function blocksOf(gate: OpenGate, isWhole: boolean): Block[] {
  const rows = gravestFirst(gate.rows ?? []);
  const [minor, major] = [rows.filter(({ impact }) => impact === 'low'), rows.filter(({ impact }) => impact !== 'low')];
  const options = (gate.options ?? []).map(
    ({ label }, index) => `Option ${index + 1}: ${label}${index === 0 ? ' (default)' : ''}`,
  );
  const attention = (gate.attention ?? []).flatMap((text) => text.split('\n'));
  return [
    {
      title: 'Since you last looked',
      lines: (gate.changed ?? []).map((text): Block['lines'][number] => [
        oneLine(text),
        undefined,
        gate.replies?.includes(text),
      ]),
      rank: 5,
    },
    // Before the code exists, this says what the approval allows.
    block(
      undefined,
      gate.decided?.map((text) => oneLine(text)),
      gate.diff ? 3 : undefined,
    ),
    ...(gate.details ?? []).map(({ title, text }) => block(title, detailLines(text), 2)),
    block('More', isWhole ? gate.more : []),
    // Passing checks matter only once there is code.
    {
      lines: isWhole || gate.diff || gate.checks?.some(({ passed }) => !passed) ? checkLines(gate, isWhole) : [],
      rank: 4,
    },
    block(
      'Tests that expect something else now',
      gate.expectations?.flatMap((each) => describeExpectation(each).split('\n')),
      5,
    ),
    block(
      'Gaps in the tests or the code',
      gate.gaps?.flatMap((gap) => (isWhole ? describeGap(gap).split('\n') : gapLines(gap))),
      2,
    ),
    { title: 'Minor', lines: minor.flatMap(rowLines), rank: 1 },
    {
      title: 'Needs you',
      lines: [
        ...block(undefined, attention, undefined, yellow).lines,
        ...major.flatMap(rowLines),
        ...block(undefined, [...(gate.questions ?? []).map(({ id, text }) => `${id} ${oneLine(text)}`), ...options])
          .lines,
      ],
    },
  ].filter(({ lines }) => lines.length > 0);
}

/** Shortens the lines of the least important blocks, and then drops lines, until all fits. Says whether it cut any. */
function fit(blocks: Block[], width: number, height: number): boolean {
  const rowsOf = ([text]: Block['lines'][number]) =>
    text.length <= width - 4 ? 1 : Math.ceil(text.length / (width - 10));
  const isTooTall = () =>
    blocks.reduce((sum, { title, lines }) => sum + (title ? 1 : 0) + lines.map(rowsOf).reduce((a, b) => a + b, 0), 0) >
    height;
  if (!isTooTall()) return false;
  const whole = JSON.stringify(blocks);
  const cuttable = blocks.filter(({ rank }) => rank).toSorted((a, b) => (a.rank ?? 0) - (b.rank ?? 0));
  const shorten = (rows: number) => {
    const most = rows === 1 ? width - 4 : rows * (width - 10);
    for (const { lines } of cuttable)
      for (const line of lines.toReversed())
        if (!line[2] && line[0].length > most && isTooTall()) line[0] = `${line[0].slice(0, most - 1)}…`;
  };
  const drop = (least: number, highestRank: number) => {
    for (const each of cuttable.filter(({ rank = 0 }) => rank <= highestRank)) {
      const { title = '', lines } = each;
      const count = lines.length;
      while (lines.length > least && !lines.at(-1)?.[2] && isTooTall()) lines.pop();
      if (lines.length < count && each.title && !title.endsWith('…')) each.title = `${title} …`;
    }
  };
  shorten(2);
  drop(4, 2);
  shorten(1);
  drop(2, 4);
  drop(1, 2);
  drop(3, 5);
  return JSON.stringify(blocks) !== whole;
}

/** A gate as text. With a screen it is cut to fit, except for what the person must decide on; without, it is whole. */
export function describeGate(run: RunSummary, gate: OpenGate, screen?: Screen): string {
  const blocks = blocksOf(gate, !screen);
  const cap = run.budgetUsd === undefined ? '' : ` of ${formatDollars(run.budgetUsd)}`;
  const files = gate.artifacts?.map((name, index) => (index === 0 || !screen ? join(artifactFolder(run), name) : name));
  const about = [
    `Spent ${formatCost(run)}${cap}.${gate.next ? ` Next: ${gate.next}.` : ''}${gate.asksBecause ? ` Asks because ${gate.asksBecause}.` : ''}`,
    ...(files?.length && !(screen?.isPrompt && !gate.checks?.some(({ passed }) => !passed))
      ? [`Read or edit: ${screen ? listSome(files, 1) : files.join(', ')}`]
      : []),
  ];
  const cutNotice = screen ? ` Some is cut: ${screen.forTheRest}` : '';
  const used =
    1 +
    about
      .with(0, about[0] + cutNotice)
      .reduce((sum, line) => sum + Math.ceil(line.length / ((screen?.width ?? 80) - 4)), 0);
  const isCut = screen && fit(blocks, screen.width, screen.height - used);
  const painted = blocks.map(({ title, lines }) => [
    ...(title ? [bold(title)] : []),
    ...lines.map(([text, paint = String]) => `${title ? '  ' : ''}${paint(plain(text))}`),
  ]);
  const needs = blocks.at(-1)?.rank === undefined && blocks.at(-1)?.title ? (painted.pop() ?? []) : [];
  return [
    `${bold(`── ${oneLine(plain(gate.title))} ──`)} ${dim(`${run.id}, gate ${gate.id}`)}`,
    ...painted.flat(),
    ...(isCut ? about.with(0, about[0] + cutNotice) : about).map(dim),
    ...needs,
  ].join('\n');
}
