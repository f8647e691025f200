import type { Effort, Size } from './size.ts';

export const AREAS = ['analysis', 'development', 'review', 'delivery'] as const;
export type Area = (typeof AREAS)[number];

export const IMPLEMENTERS = ['implementer-tdd', 'implementer-coder', 'implementer-lead'] as const;
export type Implementer = (typeof IMPLEMENTERS)[number];

/** The roles that a pipeline may name, in the order in which they run. `implementer` stands for any of them. */
export const PIPELINE_ROLES = [
  'bug-triage',
  'impact-assessment',
  'pm',
  'architect',
  'implementer',
  ...IMPLEMENTERS,
  'code-reviewer',
  'security-reviewer',
  'test-verifier',
  'qa-plan',
  'release-planner',
  'documentation',
] as const;
export type PipelineRole = (typeof PIPELINE_ROLES)[number];

export const MOST_AUTO_FIXES = 5;

/** What a person has decided about a run. It beats whatever the facts derive. */
export interface Pipeline {
  size?: Size;
  effort?: Effort;
  areas?: Area[];
  autoFix?: number;
  skip: PipelineRole[];
  add: PipelineRole[];
  /** Exactly these roles run, and nothing is derived. */
  checklist?: PipelineRole[];
  epic?: string;
  analysis?: string;
  everyGate?: boolean;
  everyWave?: boolean;
}

export const emptyPipeline = (): Pipeline => ({ skip: [], add: [] });

export const isImplementer = (role: string): role is Implementer => (IMPLEMENTERS as readonly string[]).includes(role);

/** The later decision wins, also where it adds a role that the earlier one skipped. */
export function amendPipeline(pipeline: Pipeline, later: Pipeline): Pipeline {
  const replaced = (role: PipelineRole) => isImplementer(role) && later.add.some(isImplementer);
  const kept = (roles: PipelineRole[]) =>
    roles.filter((role) => !later.skip.includes(role) && !later.add.includes(role));
  return {
    ...pipeline,
    ...(later.size && { effort: undefined }),
    ...later,
    skip: [...kept(pipeline.skip), ...later.skip],
    add: [...kept(pipeline.add).filter((role) => !replaced(role)), ...later.add],
  };
}
