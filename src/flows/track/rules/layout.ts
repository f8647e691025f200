export const TRACKS_FOLDER = 'track/items';
export const ADR_FOLDER = 'knowledge/adr';
export const APPROVALS_FOLDER = 'track/adr-approvals';

/** The folders that only the engine writes. */
export const RECORDS = [`${TRACKS_FOLDER}/`, `${ADR_FOLDER}/`, `${APPROVALS_FOLDER}/`];

/** A track's files, besides its catalogues. */
export const FILES = {
  about: 'track.json',
  spec: 'spec.json',
  plan: 'impl-plan.json',
  bindings: 'test-bindings.json',
  verdicts: 'verdicts.json',
} as const;

/** With a plan of version 2, these held the rest of it. They are read, and removed when the plan is next written. */
export const OLD_PLAN_FILES = {
  coverage: 'task-coverage.json',
  contract: 'task-contract.json',
  batches: 'batch-plan.json',
} as const;

export const CATALOGUE_SUFFIX = '-types.json';

export const PLAIN_NAME = /^\w[\w-]*$/;
export const ACTIONS = ['add', 'modify', 'reference', 'delete'] as const;
export const GROUND_KINDS = ['discussion', 'feedback', 'memory', 'user_directive'] as const;

export const trackPath = (track: string, name = ''): string => `${TRACKS_FOLDER}/${track}/${name}`;

export const isAdrPath = (path: string): boolean => /^knowledge\/adr\/[^/]+\.md$/.test(path);

export const approvalPath = (adr: string): string =>
  `${APPROVALS_FOLDER}/${adr.slice(ADR_FOLDER.length + 1, -'.md'.length)}.json`;

export const isRecord = (path: string): boolean => RECORDS.some((folder) => path.startsWith(folder));

const isEmptyList = (value: unknown) => Array.isArray(value) && value.length === 0;

/** JSON with a line for each item, entry, task or verdict, and without their empty lists. */
export function toJson(document: object): string {
  function write(value: unknown, levels: number, indent: string): string {
    if (levels === 0 || typeof value !== 'object' || value === null || Object.keys(value).length === 0)
      return JSON.stringify(value, (key, inner) => (key && isEmptyList(inner) ? undefined : inner));
    const isList = Array.isArray(value);
    const lines = Object.entries(value)
      .filter(([, inner]) => inner !== undefined)
      .map(([key, inner]) => {
        const written = write(inner, key === 'scope' ? levels : levels - 1, `${indent}  `);
        return `${indent}  ${isList ? '' : `${JSON.stringify(key)}: `}${written}`;
      });
    return `${isList ? '[' : '{'}\n${lines.join(',\n')}\n${indent}${isList ? ']' : '}'}`;
  }
  return `${write(document, 2, '')}\n`;
}
