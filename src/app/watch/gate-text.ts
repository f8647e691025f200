import { readArtifact } from '../../engine/artifact-files.ts';
import type { Gate } from '../../engine/gate.ts';
import { DISPOSITIONS, gravestFirst, placeOf } from '../../engine/rows.ts';
import { oneLine } from '../../lib/format.ts';
import { bullets, fenced, splitFrontmatter, table } from '../../lib/markdown.ts';
import type { Repo } from '../../lib/repo.ts';
import { describeCheck, describeEvidence } from '../../proof/describe.ts';
import { describeExpectation, describeGap } from '../../proof/gaps/describe.ts';
import { diffText } from '../../workspace/changes.ts';

const MOST_DIFF_BYTES = 20_000;

const section = (title: string, ...parts: (string | undefined)[]) =>
  parts.some(Boolean) ? [`#### ${title}`, ...parts.filter(Boolean)].join('\n\n') : [];

/** Text of several lines goes in a code block, where nothing of it is hidden, as an HTML comment would be. */
const item = (text: string) => (text.includes('\n') ? fenced(text) : bullets([text]));

function howToAnswer({ choices, needsReason, rows = [], questions = [], options = [] }: Gate, code: string): string {
  const usage = { approve: needsReason ? ' <your reason>' : '', changes: ' <what should change>', skip: '' };
  return bullets([
    ...(['approve', 'changes', 'skip'] as const).flatMap((choice) =>
      choices[choice] ? `\`/kairos ${choice} ${code}${usage[choice]}\`: ${choices[choice]}` : [],
    ),
    '`/kairos ask <question>`: get an answer, and change nothing',
    '`/kairos stop`: end the run, and keep its work',
    ...(rows[0]
      ? [`To decide on a finding otherwise, add \`${rows[0].id}=accept\` or \`${rows[0].id}=mitigate\`.`]
      : []),
    ...(options.length > 1 ? ['To pick another option, add `option=2`.'] : []),
    ...(questions[0] ? [`To answer a question, add a line that starts with \`${questions[0].id}:\`.`] : []),
  ]);
}

/** A gate as Markdown, for a reader who has no checkout. What is long comes last, where a size limit may cut it. */
export async function gateMarkdown(repo: Repo, run: string, gate: Gate, code: string): Promise<string> {
  const { rows = [], checks = [], criteria = [], questions = [], options = [], diff } = gate;
  const findings = gravestFirst(rows).map((row) => [
    row.id,
    row.impact,
    `${placeOf(row)} ${row.description}`.trim(),
    row.fix ?? '',
    DISPOSITIONS[row.recommended],
  ]);
  const patch = diff && (await diffText(repo, diff.from, diff.to, { maxBytes: MOST_DIFF_BYTES }));
  return [
    `### ${oneLine(gate.title)}`,
    section('Since it was last shown', bullets(gate.changed ?? [])),
    section('Decided', bullets(gate.decided ?? [])),
    section(
      'Needs you',
      ...(gate.attention ?? []).map(item),
      bullets(questions.map(({ id, text }) => `${id}: ${text}`)),
    ),
    section(
      'Findings',
      findings.length > 0 ? table(['ID', 'Impact', 'Finding', 'Fix', 'Unless you say otherwise'], findings) : '',
    ),
    section(
      'Checks',
      bullets([...checks.map(describeCheck), ...criteria.map(describeEvidence)]),
      ...checks.map(({ output }) => output && fenced(output.slice(-2000))),
    ),
    section('Tests that now expect something else', ...(gate.expectations ?? []).map(describeExpectation).map(fenced)),
    section('Gaps in the tests or the code', ...(gate.gaps ?? []).map(describeGap).map(fenced)),
    section('Options', options.map(({ label }, index) => `${index + 1}. ${oneLine(label)}`).join('\n')),
    section('To answer', 'Write a new comment. It counts if you can push to this project.', howToAnswer(gate, code)),
    (gate.details ?? []).flatMap(({ title, text }) => section(oneLine(title), text)),
    section('The change', patch && fenced(patch)),
    (gate.artifacts ?? []).flatMap((name) =>
      section(name, splitFrontmatter(readArtifact(repo, run, name).text).body.replace(/^#{1,4} /gm, '##### ')),
    ),
  ]
    .flat()
    .join('\n\n');
}
