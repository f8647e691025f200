import type { Pipeline } from './pipeline.ts';
import { EFFORT_OF_SIZE, type Effort, type Size } from './size.ts';

export interface Estimates {
  /** From the impact assessment, or from the plan or the diff where they outgrew it. */
  size?: Size;
  /** The issue's `size:` label. */
  label?: Size;
  /** Whether the triage recommends the full pipeline. */
  fullPipeline?: boolean;
}

export function effortOf({ effort, size }: Pipeline, estimates: Estimates): { effort: Effort; rule: string } {
  if (effort) return { effort, rule: 'set by you' };
  if (size) return { effort: EFFORT_OF_SIZE[size], rule: `size ${size}, set by you` };
  const known = estimates.size ?? estimates.label;
  if (!known) return { effort: 'medium', rule: 'the size is unknown' };
  if (estimates.fullPipeline && EFFORT_OF_SIZE[known] === 'simple_fix') {
    return { effort: 'medium', rule: 'the triage recommends the full pipeline' };
  }
  return { effort: EFFORT_OF_SIZE[known], rule: `size ${known}${estimates.size ? '' : ", from the issue's label"}` };
}

/** A checklist without an `Auto-fix:` line takes none of its effort's presets. */
export const takesPresets = ({ checklist, autoFix }: Pipeline): boolean => !checklist || autoFix !== undefined;

export function autoFixBudget(pipeline: Pipeline, effort: Effort): number {
  return pipeline.autoFix ?? (takesPresets(pipeline) && effort !== 'significant_rework' ? 1 : 0);
}
