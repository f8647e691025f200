import type { Store } from '../../engine/store.ts';
import type { Repo } from '../../lib/repo.ts';
import type { Settings } from '../../settings/settings.ts';
import type { ForgeRemote } from '../../trackers/remotes.ts';
import type { Watching } from '../../trackers/services/watching.ts';
import type { Forge } from '../../trackers/types.ts';
import type { WatchedIssue } from './state.ts';

/** What the parts of one pass share. What is read from the forge is kept only for that pass. */
export interface Pass {
  repo: Repo;
  settings: Settings;
  store: Store;
  home: ForgeRemote;
  forge: Forge;
  watching: Watching;
  label: string;
  unattended?: boolean;
  signal: AbortSignal;
  openPulls: Watching['openPulls'];
  /** The last commit of one of the project's branches. */
  tipOf: (branch: string) => Promise<string | undefined>;
  /** Stores an issue's state, on the state remote too if there is one. */
  save: (issue: WatchedIssue) => Promise<void>;
  /** Whether the watched runs have spent the day's cap. */
  isAtCap: () => boolean;
  say: (line: string) => void;
}
