import { type PullOptions, sendPullRequest } from '../../app/pull.ts';
import { plain } from '../../lib/style.ts';
import { findRepo } from '../../workspace/repo.ts';
import { showMove } from '../show.ts';
import { askYes, hasTerminal } from '../terminal/ask.ts';

export const pr = async (options: Omit<PullOptions, 'confirm' | 'follow'>, name: string | undefined) =>
  sendPullRequest(await findRepo(), name, {
    ...options,
    confirm: async (question) => hasTerminal() && askYes(plain(question)),
    follow: (move) => showMove({}, move),
  });
