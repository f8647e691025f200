import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { fenced } from '../../lib/markdown.ts';
import type { Repo } from '../../lib/repo.ts';
import { plain } from '../../lib/style.ts';
import { writeFile } from '../../lib/write-file.ts';
import type { Finding } from '../../proof/types.ts';
import { digest } from '../../workspace/names.ts';
import type { CiJob } from './job.ts';

type Remark = Omit<Finding, 'id'>;

export interface CiReport {
  /** One line with the result. */
  verdict: string;
  findings: Remark[];
  /** Advice, which does not fail the job. */
  gaps: Remark[];
  /** The checks that ran, and notes. */
  lines: string[];
}

export const CODE_QUALITY_FILE = 'gl-code-quality-report.json';
/** GitHub shows ten annotations of each level for a step, and takes a summary of 1 MiB. */
const MOST_ANNOTATIONS = 10;
const MOST_IN_SUMMARY = 200;

const encoded = (text: string, also = /$^/g) =>
  plain(text)
    .replace(/[%\r\n]/g, encodeURIComponent)
    .replace(also, encodeURIComponent);

function annotation(level: 'error' | 'warning', { kind, file, line, evidence }: Remark): string {
  const properties = {
    ...(file && { file }),
    ...(file && line > 0 && { line: String(line) }),
    title: `Kairos: ${kind}`,
  };
  const listed = Object.entries(properties).map(([name, value]) => `${name}=${encoded(value, /[:,]/g)}`);
  return `::${level} ${listed.join(',')}::${encoded(evidence)}`;
}

/** Everything from the change is in a code block, so that none of it is rendered. */
function summary({ verdict, findings, gaps, lines }: CiReport): string {
  const block = (title: string, items: string[]) =>
    items.length > 0 ? `### ${title}\n\n${fenced(plain(items.slice(0, MOST_IN_SUMMARY).join('\n\n')))}` : [];
  const described = ({ kind, file, line, evidence }: Remark) =>
    `${file ? `${file}:${line}  ` : ''}${kind}\n${evidence}`;
  const parts = [
    `## Kairos: ${verdict}`,
    block('Findings', findings.map(described)),
    block('Gaps in the tests or the code', gaps.map(described)),
    block('Checks', lines),
  ];
  return `${parts.flat().join('\n\n')}\n`;
}

function codeQuality({ findings, gaps }: CiReport) {
  const entry =
    (severity: string) =>
    ({ kind, file, line, evidence }: Remark) => ({
      description: evidence,
      check_name: `kairos/${kind}`,
      fingerprint: digest([kind, file, line, evidence]),
      severity,
      location: { path: file || '.', lines: { begin: Math.max(1, line) } },
    });
  return [...findings.map(entry('critical')), ...gaps.map(entry('minor'))];
}

const isPublic = (job: CiJob) =>
  job.service === 'github' ? job.event.repository?.private !== true : process.env.CI_PROJECT_VISIBILITY !== 'private';

/** Writes the report where the CI service shows it. In public, it does not point to a secret. */
export function reportToCi(repo: Repo, job: CiJob, full: CiReport): void {
  const hidden = {
    kind: 'secret',
    file: '',
    line: 0,
    evidence: 'To see this finding, run kairos check on the branch.',
  };
  const report = {
    ...full,
    findings: full.findings.map((finding) => (finding.kind === 'secret' && isPublic(job) ? hidden : finding)),
  };
  if (job.service === 'gitlab')
    return writeFile(join(repo.root, CODE_QUALITY_FILE), JSON.stringify(codeQuality(report)));
  for (const finding of report.findings.slice(0, MOST_ANNOTATIONS)) console.error(annotation('error', finding));
  for (const gap of report.gaps.slice(0, MOST_ANNOTATIONS)) console.error(annotation('warning', gap));
  const path = process.env.GITHUB_STEP_SUMMARY;
  if (path) appendFileSync(path, summary(report));
}
