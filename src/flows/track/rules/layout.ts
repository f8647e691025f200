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
  coverage: 'task-coverage.json',
  contract: 'task-contract.json',
  batches: 'batch-plan.json',
  bindings: 'test-bindings.json',
  verdicts: 'verdicts.json',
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

export const toJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
