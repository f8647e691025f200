import type { Proof } from '../../../proof/types.ts';
import type { TaskResult } from '../../../contracts/results.ts';
import { renderArtifact } from '../../../artifacts/artifact.ts';
import { describeCheck, describeFinding } from '../../../proof/describe.ts';
import { plural } from '../../../lib/format.ts';
import { type Layer, type Mismatch, numberedClauses } from './rules.ts';
import { bullets, fenced, frontmatter, sections, table } from '../../../lib/markdown.ts';

export const CONTRACTS_FILE = '03-contracts.md';
export const VERIFY_FILE = '03-verify.md';
export const reportFile = (layer: Layer): string => `03-layer-${layer}.md`;

export type LayerTask = TaskResult<'scope'>['fixes'][number];

export function contractsDocument(contracts: TaskResult<'contracts'>['contracts']): string {
  const parts = Object.entries(contracts).map(([name, clauses]) => {
    const title = name.toUpperCase();
    return [`${title} Contract`, numberedClauses(title, clauses) || undefined];
  });
  return frontmatter({ phase: 'implementer-contracts' }) + sections(Object.fromEntries(parts));
}

export function layerDocument(
  layer: Layer,
  step: string,
  files: string[],
  { summary, notes, requests, questions }: TaskResult<'layer'>,
): string {
  return renderArtifact({
    head: { layer, step, status: requests.length > 0 ? 'partial' : 'complete' },
    what: summary,
    decision: `${plural(files.length, 'file')} written`,
    next: 'the lead verifies',
    body: {
      Files: bullets(files),
      Notes: notes,
      'Cross-domain requests': bullets(requests.map((request) => `${request.layer}: ${request.change}`)),
      Clarifications: bullets(questions),
    },
  });
}

export interface Verification {
  stage: 'verify' | 'scope' | 'close';
  round: number;
  verdict: 'pass' | 'fix' | 'human';
  summary: string;
  mismatches: (Mismatch & { repeat: number })[];
  fixes: LayerTask[];
  needsHuman: string[];
}

/** The layers can't run the checks, so this is also where they read what failed. */
export function verifyDocument(verification: Verification, proof: Proof | undefined): string {
  const { stage, round, verdict, summary, mismatches, fixes, needsHuman } = verification;
  const checks = proof?.checks.map((check) => [describeCheck(check), ...(check.output ? [fenced(check.output)] : [])]);
  return renderArtifact({
    head: {
      phase: 'implementer-verify',
      stage,
      round,
      verdict,
      layers_to_fix: [...new Set(fixes.map(({ layer }) => layer))],
      tests: proof?.checks.find(({ name }) => name === 'test')?.tests,
    },
    what: summary,
    decision: verdict,
    next: { pass: 'the next stage', fix: 'the layers fix it', human: 'your decision' }[verdict],
    body: {
      Mismatches: table(
        ['ID', 'Layer', 'Contract field', 'Expected', 'Found', 'Repeat'],
        mismatches.map(({ layer, field, expected, found, repeat }, index) => [
          `M${index + 1}`,
          layer,
          field,
          expected,
          found,
          repeat,
        ]),
      ),
      'Fix Tasks': bullets(fixes.map(({ layer, task }) => `${layer}: ${task}`)),
      'Needs Human': bullets(needsHuman),
      Checks: proof && [...(checks ?? []).flat(), bullets(proof.findings.map(describeFinding))].join('\n\n'),
    },
  });
}
