import {
  type ArtifactParts,
  criteriaSection,
  numberCriteria,
  questionList,
  renderArtifact,
  rowTable,
} from '../../artifacts/artifact.ts';
import type { Task, TaskResult } from '../../contracts/results.ts';
import { isSerious, tally } from '../../engine/rows.ts';
import { plural } from '../../lib/format.ts';
import { bullets, table } from '../../lib/markdown.ts';
import { pathsOf } from '../../lib/writable-paths.ts';
import { TEST_CHANGES } from '../shared/plan.ts';
import type { Draft } from './phase.ts';
import { EFFORT_OF_SIZE, type Size, sizeOf } from './rules/size.ts';

type Drafted<T extends Task> = Omit<Draft<TaskResult<T>>, 'signals'>;

type Summarised = Omit<Draft<{ summary: string }>, 'signals'>;

const closingOf = ({ rows, questions }: Summarised) => ({
  Risks: rowTable(rows),
  'Open Questions': questionList(questions),
});

/** A draft's artifact. Its risks and open questions come last, unless the body places them. */
export function draftDocument(draft: Summarised, parts: Pick<ArtifactParts, 'head' | 'decision' | 'body'>): string {
  const { result, rows, questions } = draft;
  const body = { ...parts.body, ...closingOf(draft) };
  return renderArtifact({ ...parts, what: result.summary, rows, questions, body });
}

export const fileTable = (files: TaskResult<'impact'>['files']): string =>
  table(
    ['Path', 'Kind', 'Change'],
    files.map(({ path, kind, change }) => [path, kind, change]),
  );

export const sizeOfImpact = ({ files, endpoints, traits }: TaskResult<'impact'>): Size =>
  sizeOf(pathsOf(files), endpoints, traits);

export function impactDocument(draft: Drafted<'impact'>, criteria = numberCriteria(draft.result.criteria)): string {
  const { result, rows } = draft;
  const { domains, test_suite, contract_change } = result;
  const size = sizeOfImpact(result);
  const effort = EFFORT_OF_SIZE[size];
  const facts = { domains, test_suite, contract_change, change_kind: result.kind === 'analysis' ? 'analysis' : 'code' };
  return draftDocument(draft, {
    head: {
      phase: 'impact-assessment',
      size,
      effort,
      risk_counts: tally(rows),
      open_dispositions: rows.length,
      ...facts,
    },
    decision: `size ${size}, effort ${effort}`,
    body: {
      Effort: `${effort}: ${[plural(result.files.length, 'file'), plural(result.endpoints, 'endpoint'), ...result.traits].join(', ')}.`,
      'Work Breakdown': fileTable(result.files),
      ...criteriaSection(criteria),
      [TEST_CHANGES]: bullets(result.test_changes),
      Domains: domains.join(', '),
      'Existing Reusable Assets': result.reusable,
      Gaps: result.gaps,
    },
  });
}

export const foundRootCause = ({ reproduced, root_cause }: TaskResult<'triage'>): boolean =>
  reproduced === 'yes' && root_cause.trim() !== '';

export function triageDocument(draft: Drafted<'triage'>): string {
  const { reproduced, severity, recommended_entry, reproduction, root_cause, evidence } = draft.result;
  return draftDocument(draft, {
    head: {
      phase: 'bug-triage',
      status: 'ready',
      reproduced,
      severity,
      root_cause_found: foundRootCause(draft.result),
      recommended_entry,
    },
    decision: recommended_entry,
    body: {
      Reproduction: reproduction,
      'Root Cause': root_cause,
      Evidence: evidence,
      Severity: severity,
      'Recommended Entry': recommended_entry,
    },
  });
}

function ledgerSections({ constraints, decisions }: Pick<TaskResult<'requirements'>, 'constraints' | 'decisions'>) {
  return {
    Constraints: bullets(constraints.map(({ category, text }) => `${category}: ${text}`)),
    Decisions: bullets(decisions.map(({ text, rationale }) => `${text} — ${rationale}`)),
  };
}

export function requirementsDocument(
  draft: Drafted<'requirements'>,
  criteria = numberCriteria(draft.result.criteria),
): string {
  const { result } = draft;
  return draftDocument(draft, {
    head: { phase: 'pm-agent', status: 'ready', risk_counts: tally(draft.rows) },
    decision: `acceptance criteria: ${criteria.length}`,
    body: {
      Scope: result.scope,
      Slices: result.slices,
      'Use Cases': result.use_cases,
      ...ledgerSections(result),
      ...criteriaSection(criteria),
      'Outcome Criterion': result.outcome,
      'Integration Points': result.integration_points,
    },
  });
}

export function architectureDocument(draft: Drafted<'architecture'>): string {
  const { result } = draft;
  const { domains, test_first, contract_change, threats, gaps } = result;
  return draftDocument(draft, {
    head: {
      phase: 'architect',
      status: 'ready',
      promptable: gaps.length === 0,
      risk_counts: tally(draft.rows),
      domains,
      test_first,
      contract_change,
      behaviour_delta: result.behaviour_delta.trim() !== '',
      threat_rows: threats.length,
    },
    decision: result.decisions[0]?.text ?? 'see the selected option',
    body: {
      'Behaviour Delta': result.behaviour_delta,
      Options: result.options,
      'Selected Option': result.selected,
      'Technology Choices': result.technology,
      'Integration Points': result.integration_points,
      'Data Model': result.data_model,
      'API Contracts': result.api_contracts,
      'Error Codes & Handling': result.errors,
      'Performance Targets': result.performance,
      'Threat Model': table(
        ['Threat', 'Control'],
        threats.map(({ threat, control }) => [threat, control]),
      ),
      ...ledgerSections(result),
      'Promptable Gaps': bullets(gaps),
    },
  });
}

const numbered = (steps: string[]) => steps.map((step, index) => `${index + 1}. ${step}`).join('\n');

export function qaDocument(draft: Drafted<'qa-plan'>, delivery: 'file' | 'none'): string {
  const { result, rows } = draft;

  const cases = result.cases.map(
    ({ title, setup, steps, expected }, index) =>
      `### QA-${index + 1} ${title}\n\n**Setup:** ${setup}\n\n${numbered(steps)}\n\n**Expected:** ${expected}`,
  );
  return draftDocument(draft, {
    head: {
      phase: 'qa-plan',
      status: rows.some(isSerious) ? 'NEEDS_ATTENTION' : 'READY',
      delivery,
      risk_counts: tally(rows),
    },
    decision: plural(cases.length, 'manual case'),
    body: {
      'Coverage Complement': result.complement,
      'Manual Test Cases': cases.join('\n\n'),
      'Exploratory Charters': bullets(result.charters),
      'Regression Retests': bullets(result.retests),
      ...closingOf(draft),
      'UAT Sign-off': bullets(result.sign_off.map((item) => `[ ] ${item}`)),
    },
  });
}

export function releaseDocument(draft: Drafted<'release-plan'>, blockers: string[]): string {
  const { result } = draft;
  return draftDocument(draft, {
    head: { phase: 'release-plan', status: blockers.length > 0 ? 'blocked' : 'ready', risk_counts: tally(draft.rows) },
    decision: blockers.length > 0 ? `blocked by ${blockers.join('; ')}` : 'ready to release',
    body: {
      'Deployment Steps': numbered(result.steps),
      'Rollback Strategy': result.rollback,
      Monitoring: result.monitoring,
      'Scope Gaps': bullets(result.scope_gaps),
    },
  });
}
