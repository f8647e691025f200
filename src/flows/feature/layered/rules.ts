import type { TaskResult } from '../../../contracts/results.ts';
import { bullets, table, tableIn } from '../../../lib/markdown.ts';
import { isTestPath } from '../../../lib/test-paths.ts';
import { listCell, listIn } from '../../shared/plan.ts';
import { taskProblems } from '../../shared/tasks.ts';

export const LAYERS = ['tests', 'database', 'backend', 'frontend'] as const;
export type Layer = (typeof LAYERS)[number];

/** The paths of each layer that is in scope. */
export type Ownership = Partial<Record<Layer, string[]>>;

/** Where a feature in Layered Mode stands. */
export interface Layered {
  owned: Ownership;
  /** By `missKey`, how many verifications have found each mismatch. */
  misses: Record<string, number>;
  /** The keys of those that a person has accepted. */
  accepted: string[];
}

export const MOST_FIX_ROUNDS = 2;
const MISSES_THAT_STOP = 2;

const BY_LAYER = 'Files by Layer';

const LAYER_OF_DOMAIN: Record<string, Layer> = { db: 'database', backend: 'backend', frontend: 'frontend' };

export const layersOf = (domains: string[] = []): Layer[] =>
  LAYERS.filter((layer) => domains.some((domain) => LAYER_OF_DOMAIN[domain] === layer));

export const codeLayers = (owned: Ownership): Layer[] =>
  LAYERS.filter((layer) => layer !== 'tests' && owned[layer]?.length);

/** A test file is the tests layer's, whoever claims it. */
export function ownershipOf(files: { path: string; layer: Layer }[]): Ownership {
  const owned: Ownership = {};
  for (const { path, layer } of files) (owned[isTestPath(path) ? 'tests' : layer] ??= []).push(path);
  return owned;
}

export function ownershipProblems(owned: Ownership): string[] {
  const tasks = codeLayers(owned).map((id) => ({ id, paths: owned[id] ?? [], needs: [] }));
  return tasks.length > 0 ? taskProblems(tasks) : ['No file belongs to the database, the backend or the frontend.'];
}

export function ownershipSection(owned: Ownership): Record<string, string> {
  const rows = LAYERS.flatMap((layer) => (owned[layer] ? [[layer, listCell(owned[layer])]] : []));
  return { [BY_LAYER]: table(['Layer', 'Owns'], rows) };
}

/** Who owns what in a plan that a person edited. `drafted` are the files that it held before. */
export function editedOwnership(text: string, files: string[], drafted: string[]) {
  const problems: string[] = [];
  const listed = (tableIn(text, BY_LAYER) ?? []).flatMap(([name, paths]) => {
    const typed = listIn(name).join(' ').replaceAll('*', '').toLowerCase();
    const layer = LAYERS.find((each) => each === typed) ?? LAYER_OF_DOMAIN[typed];
    if (!layer) problems.push(`"${typed}" is no layer. The layers are ${LAYERS.join(', ')}.`);
    const kept = listIn(paths).filter((path) => files.includes(path) || !drafted.includes(path));
    return layer ? kept.map((path) => ({ path, layer })) : [];
  });
  const rest = files.filter((file) => !listed.some(({ path }) => path === file));
  problems.push(...rest.filter((path) => !isTestPath(path)).map((path) => `No layer owns ${path}.`));
  const owned = ownershipOf([...listed, ...rest.filter(isTestPath).map((path) => ({ path, layer: 'tests' as const }))]);
  return { owned, problems: [...problems, ...ownershipProblems(owned)] };
}

/** Each clause gets an id, so that code can tell when a layer misses the same one again. */
export const numberedClauses = (contract: string, clauses: string[]): string =>
  bullets(clauses.map((clause, index) => `${contract}-${index + 1} — ${clause}`));

export type Mismatch = TaskResult<'verify'>['mismatches'][number];

export function missKey({ layer, field }: Mismatch): string {
  const [, contract, number] = /\b(api|database|test|pattern)[\s-]*(\d+)/i.exec(field) ?? [];
  return `${layer} ${contract ? `${contract}-${number}` : field.replace(/[^\p{L}\p{N}]+/gu, ' ').trim()}`.toLowerCase();
}

/** Counts one verification's mismatches into `misses`, each field of a layer once, and gives each with its count. */
export function countMisses(misses: Record<string, number>, mismatches: Mismatch[]): (Mismatch & { repeat: number })[] {
  for (const key of new Set(mismatches.map(missKey))) misses[key] = (misses[key] ?? 0) + 1;
  return mismatches.map((mismatch) => ({ ...mismatch, repeat: misses[missKey(mismatch)] ?? 1 }));
}

/** Why a verification needs a person, if it does. `fixRounds` are those that came before it. */
export function reasonsToStop(
  found: (Mismatch & { repeat: number })[],
  hasFixes: boolean,
  fixRounds: number,
): string[] {
  const repeated = found.filter(({ repeat }) => repeat >= MISSES_THAT_STOP);
  if (repeated.length > 0)
    return repeated.map(({ layer, field, repeat }) => `${layer} has missed ${field} ${repeat} times.`);
  return hasFixes && fixRounds >= MOST_FIX_ROUNDS ? [`${fixRounds} fix rounds have not settled it.`] : [];
}
