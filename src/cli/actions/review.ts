import { type ReviewOptions, reviewChange } from '../../app/review.ts';
import { findRepo } from '../../workspace/repo.ts';
import { showMove } from '../show.ts';
import { askLine, discardTypeAhead, hasTerminal } from '../terminal/ask.ts';

async function askForFindings(report: string): Promise<string | undefined> {
  console.error(report);
  await discardTypeAhead();
  const typed = await askLine('Post which findings on the pull request? Their ids, "all", or Enter for none: ');
  return /^(no?|none)$/i.test(typed ?? '') ? undefined : typed;
}

export const review = async (options: Omit<ReviewOptions, 'follow'>, branch: string) =>
  reviewChange(await findRepo(), branch, {
    ...options,
    follow: (move) => showMove(options, move),
    pickFindings: hasTerminal() ? askForFindings : undefined,
  });
