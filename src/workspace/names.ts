import { createHash } from 'node:crypto';

export const digest = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);

/** A short name that is valid both as a folder and in a ref. Different names stay different. */
export function safeName(name: string): string {
  if (/^[a-z0-9][a-z0-9_-]{0,79}$/.test(name)) return name;
  return `${name.replace(/[^a-z0-9]+/gi, '-').slice(0, 40)}-${digest(name).slice(0, 8)}`.replace(/^-+/, '');
}

/** The folder of a run's refs. */
export const runRefs = (id: string): string => `refs/kairos/${safeName(id)}`;
