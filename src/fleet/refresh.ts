import { plain } from '../lib/style.ts';
import { messageOf } from '../lib/errors.ts';
import { loadSettings } from '../settings/settings.ts';
import type { Repo } from '../lib/repo.ts';
import { pullRuns } from './checkpoint.ts';
import { currentFleet } from './fleet.ts';

let lastFault: string | undefined;

/** If the remote can't be reached, this warns once and leaves the runs as they were. */
export async function refreshFromFleet(repo: Repo, isJoined: boolean): Promise<void> {
  try {
    if (isJoined || loadSettings(repo).get('temporal')) await pullRuns(await currentFleet(repo));
    lastFault = undefined;
  } catch (error) {
    if (messageOf(error) !== lastFault)
      console.error(plain(`The workers' runs may be out of date here. ${messageOf(error)}`));
    lastFault = messageOf(error);
  }
}
