import type { ConstraintCategory } from '../../../artifacts/ledger.ts';
import { releaseConcern, sensitiveDomains } from '../../../lib/file-kinds.ts';
import { isTestPath } from '../../../lib/test-paths.ts';
import type { FileChange } from '../../../workspace/types.ts';
import { type Area, type Implementer, isImplementer, type Pipeline, type PipelineRole } from './pipeline.ts';
import { type Effort, EFFORT_IN_WORDS } from './size.ts';

/** What is known of a change so far. The architect's facts replace those of the impact assessment. */
export interface Facts {
  effort: Effort;
  domains?: string[];
  contractChange?: boolean;
  changesCode?: boolean;
  hasEndpoints?: boolean;
  /** It changes no behaviour, so there are no requirements to write and no test that could fail first. */
  isPureRefactor?: boolean;
  testSuite?: boolean;
  /** From the architect, and absent where none ran. */
  design?: { testFirst: boolean; threats: number; behaviourDelta: boolean };
  /** The paths in the diff under review. */
  written: string[];
  changes?: FileChange[];
  constraints: ConstraintCategory[];
  manualQa?: boolean;
  manualCriterion?: boolean;
  uncoveredForQa?: boolean;
  /** The implementer has changed every document that was planned, and no finding is about a document. */
  hasDocs?: boolean;
}

export type Stage = 'start' | 'implementation gate' | 'review gate';

interface Rule {
  role: PipelineRole;
  area: Area;
  decidedAt: Stage;
  /** Why the role runs, if it does. */
  because(facts: Facts, pipeline: Pipeline): string | false | undefined;
  otherwise: string;
}

const among = <T extends string>(values: readonly T[] | undefined, ...wanted: T[]) =>
  wanted.find((value) => values?.includes(value));

function domainReason(domains: string[] | undefined, ...wanted: string[]): string | undefined {
  const domain = among(domains, ...wanted);
  return domains ? domain && `the ${domain} domain is touched` : 'the domains are unknown';
}

const contractReason = ({ contractChange }: Facts) =>
  contractChange === undefined ? 'it is unknown whether a contract changes' : contractChange && 'a contract changes';

function constraintReason({ constraints }: Facts, ...wanted: ConstraintCategory[]): string | undefined {
  const category = among(constraints, ...wanted);
  return category && `there is a ${category} constraint`;
}

/** What manual QA would be for, in a team that does it. */
function manualQaReason(facts: Facts): string | false {
  return (
    (facts.written.length > 0 && !facts.written.some(isTestPath) && 'no test was written') ||
    (facts.manualCriterion === true && 'a criterion is manual') ||
    (facts.uncoveredForQa === true && 'uncovered code is routed to QA') ||
    (facts.domains?.includes('frontend') === true && 'the frontend domain is touched')
  );
}

const RULES: Rule[] = [
  {
    role: 'pm',
    area: 'analysis',
    decidedAt: 'start',
    because: ({ effort, isPureRefactor }) =>
      effort !== 'simple_fix' && !isPureRefactor && `it is a ${EFFORT_IN_WORDS[effort]}`,
    otherwise: 'it is a small change, or no behaviour changes',
  },
  {
    role: 'architect',
    area: 'analysis',
    decidedAt: 'start',
    because: (facts) =>
      facts.effort === 'significant_rework'
        ? 'it is a large change'
        : facts.effort === 'medium' && (domainReason(facts.domains, 'db', 'auth') || contractReason(facts)),
    otherwise: 'it is not large, nor a medium change to data, auth or a contract',
  },
  {
    role: 'implementer',
    area: 'development',
    decidedAt: 'start',
    because: ({ changesCode }) => changesCode !== false && 'the request changes code',
    otherwise: 'the request asks for analysis only',
  },
  {
    role: 'code-reviewer',
    area: 'review',
    decidedAt: 'start',
    because: (facts, pipeline) =>
      decide('implementer', facts, pipeline).runs
        ? 'an implementer runs'
        : facts.written.length > 0 && 'the diff has a file',
    otherwise: 'there is no code to review',
  },
  {
    role: 'security-reviewer',
    area: 'review',
    decidedAt: 'implementation gate',
    because: (facts) =>
      facts.written.length > 0 &&
      (domainReason(
        facts.domains?.concat(facts.design ? [] : sensitiveDomains(facts.written)),
        'auth',
        'integrations',
      ) ||
        constraintReason(facts, 'SECURITY', 'PRIVACY', 'COMPLIANCE') ||
        (Boolean(facts.design?.threats) && 'the threat model has rows')),
    otherwise: 'no auth or integration, security constraint or threat',
  },
  {
    role: 'test-verifier',
    area: 'review',
    decidedAt: 'implementation gate',
    because: ({ written, effort }) => effort !== 'simple_fix' && written.some(isTestPath) && 'the diff has a test file',
    otherwise: 'a small change, or no test file in the diff',
  },
  {
    role: 'qa-plan',
    area: 'delivery',
    decidedAt: 'review gate',
    because: (facts) =>
      facts.written.length > 0 &&
      (constraintReason(facts, 'VERIFICATION') || (facts.manualQa === true && manualQaReason(facts))),
    otherwise: 'no VERIFICATION constraint, and nothing for manual QA',
  },
  {
    role: 'release-planner',
    area: 'delivery',
    decidedAt: 'review gate',
    because: ({ written }) => releaseConcern(written),
    otherwise: 'no migration, infrastructure, config template or manifest changed',
  },
  {
    role: 'documentation',
    area: 'delivery',
    decidedAt: 'review gate',
    because: ({ written, contractChange, design, hasDocs }) =>
      written.length > 0 &&
      !hasDocs &&
      ((contractChange && 'a contract changes') || (design?.behaviourDelta && 'behaviour changes')),
    otherwise: 'no contract or behaviour changes, or the planned docs are written',
  },
];

export const DERIVED_ROLES = RULES.map(({ role }) => role);

export interface Derived {
  role: PipelineRole;
  runs: boolean;
  /** The rule that fired, in words. */
  rule: string;
  decidedAt: Stage;
  /** Whether a person chose it, so that later facts can't change it. */
  chosen: boolean;
}

function choiceOn(
  { role, area }: Rule,
  { skip, add, checklist, areas }: Pipeline,
): [runs: boolean, rule: string] | undefined {
  const names = (roles: PipelineRole[]) =>
    roles.includes(role) || (role === 'implementer' && roles.some(isImplementer));
  const bothSkipped = role === 'implementer' && skip.includes('implementer-tdd') && skip.includes('implementer-coder');
  if (skip.includes(role) || bothSkipped) return [false, 'skipped by you'];
  if (names(add)) return [true, 'added by you'];
  if (areas && !areas.includes(area)) return [false, `the ${area} area is left out`];
  if (!checklist) return undefined;
  return names(checklist) ? [true, 'ticked in the checklist'] : [false, 'not ticked in the checklist'];
}

/** A skip beats an addition, which beats the role's area, which beats its rule. */
export function decide(role: PipelineRole, facts: Facts, pipeline: Pipeline): Derived {
  const rule = RULES.find((candidate) => candidate.role === role);
  if (!rule) throw new Error(`No rule derives ${role}.`);
  const choice = choiceOn(rule, pipeline);
  const reason = choice ? undefined : rule.because(facts, pipeline);
  const [runs, why] = choice ?? [Boolean(reason), reason || rule.otherwise];
  return { role, runs, rule: why, decidedAt: rule.decidedAt, chosen: choice !== undefined };
}

export function chooseImplementer(
  facts: Facts,
  { add, checklist = [], skip }: Pipeline,
): { role: Implementer; rule: string } {
  const named = add.find(isImplementer) ?? checklist.find(isImplementer);
  const rules: [fires: boolean, role: Implementer, rule: string][] = [
    [skip.includes('implementer-tdd'), 'implementer-coder', 'implementer-tdd is skipped'],
    [skip.includes('implementer-coder'), 'implementer-tdd', 'implementer-coder is skipped'],
    [facts.testSuite === false, 'implementer-coder', 'the project has no test suite'],
    [facts.effort === 'simple_fix', 'implementer-coder', 'it is a small change'],
    [facts.isPureRefactor === true, 'implementer-coder', 'no behaviour changes'],
    [facts.design?.testFirst === false, 'implementer-coder', 'the design advises against tests first'],
    [facts.design?.testFirst === true, 'implementer-tdd', 'the design advises it'],
  ];
  if (named && !skip.includes(named)) return { role: named, rule: 'chosen by you' };
  const [, role = 'implementer-tdd', rule = 'the project has a test suite'] = rules.find(([fires]) => fires) ?? [];
  return { role, rule };
}
