import { isProductionPath } from '../../../lib/file-kinds.ts';

export const SIZES = ['XS', 'S', 'M', 'L', 'XL'] as const;
export type Size = (typeof SIZES)[number];

export const EFFORTS = ['simple_fix', 'medium', 'significant_rework'] as const;
export type Effort = (typeof EFFORTS)[number];

export const TRAITS = ['schema', 'migration', 'auth', 'new-subsystem', 'cross-domain'] as const;
export type Trait = (typeof TRAITS)[number];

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
