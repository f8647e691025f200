import { isProductionPath } from '../../../lib/file-kinds.ts';
import type { Pipeline } from './pipeline.ts';

export const SIZES = ['XS', 'S', 'M', 'L', 'XL'] as const;
export type Size = (typeof SIZES)[number];

export const EFFORTS = ['simple_fix', 'medium', 'significant_rework'] as const;
export type Effort = (typeof EFFORTS)[number];

export const EFFORT_IN_WORDS: Record<Effort, string> = {
  simple_fix: 'small change',
  medium: 'medium change',
  significant_rework: 'large change',
};

export const TRAITS = ['schema', 'migration', 'auth', 'new-subsystem', 'cross-domain'] as const;
type Trait = (typeof TRAITS)[number];

export const EFFORT_OF_SIZE: Record<Size, Effort> = {
  XS: 'simple_fix',
  S: 'simple_fix',
  M: 'medium',
  L: 'medium',
  XL: 'significant_rework',
};

/** The highest criterion that a change meets sets its size. */
export function sizeOf(paths: string[], endpoints = 0, traits: Trait[] = []): Size {
  const production = paths.filter(isProductionPath);
  // A glob may stand for any number of files, so it is never a small fix.
  const files = production.some((path) => /\*|\/$/.test(path)) ? Math.max(3, production.length) : production.length;
  if (files > 10 || endpoints > 3 || traits.some((trait) => trait !== 'schema')) return 'XL';
  if (files > 6 || endpoints > 1) return 'L';
  if (files > 2 || endpoints > 0 || traits.includes('schema')) return 'M';
  return files === 2 ? 'S' : 'XS';
}

export const isLarger = (a: Size, b: Size): boolean => SIZES.indexOf(a) > SIZES.indexOf(b);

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
