import { amended, type Amendment, markHeard, normalId, takeTold, unheard } from './instructions.ts';
import { amendCriteria, type Work } from './work.ts';
import type { Written } from './write.ts';

export interface Responding {
  summary: string;
  reply?: string;
  criteria?: unknown;
  criteria_changes?: Amendment[];
  overturned?: string[];
  tests?: unknown[];
  told?: string[];
}

function withTests(amendment: Amendment, { tests = [] }: Responding): Amendment {
  const bound = (tests as Partial<Written['tests'][number]>[]).find(
    ({ criterion = '' }) => normalId(criterion) === normalId(amendment.id),
  );
  return { ...amendment, tests: bound?.titles };
}

/** Takes in an agent's reply. Its amendments count at once if it was acting on the person's words, and are proposals otherwise. */
export function takeResponse(work: Work, role: string, response: Responding): void {
  const { summary, reply, criteria, criteria_changes: changes, overturned, told } = response;
  const { exchange } = work;
  if (!exchange) return;
  takeTold(work, told);
  const isAsked = unheard(work).length > 0 && (criteria ?? changes) !== undefined;
  if (reply?.trim() || isAsked) exchange.replies.push(`${role}: ${reply?.trim() || summary}`);
  if (isAsked) markHeard(work);
  if (isAsked && overturned) exchange.overturned = [...(exchange.overturned ?? []), ...overturned.map(normalId)];
  if (!changes?.length) return;
  if (isAsked) amendCriteria(work, amended(work.criteria, changes));
  else exchange.proposals.push(...changes.map((change) => withTests(change, response)));
}
