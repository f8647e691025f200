import type { Section } from '../../contracts/brief.ts';
import type { Blocked, Task, TaskResult } from '../../contracts/results.ts';
import type { Run } from '../../engine/flow.ts';
import type { Gate } from '../../engine/gate.ts';
import { listSome } from '../../lib/format.ts';
import { pathsOf } from '../../lib/writable-paths.ts';
import type { AgentInput, AgentWork } from '../../steps/agent/types.ts';
import { instruct } from './instructions.ts';
import { noteLeftOut } from './missing.ts';
import { addNotes, advance, gateOn, grant, recordTouched, union, type Work } from './work.ts';

const ATTEMPTS_BEFORE_ASKING = 2;

export function requestsOf({ paths = [], packages = [], test_changes: tests = [] }: Blocked): string[] {
  return Object.entries({
    write: paths,
    'add the packages': packages,
    'change what these tests expect:': tests,
  }).flatMap(([what, items]) => (items.length > 0 ? `It asks to ${what} ${items.join(', ')}` : []));
}

/** The person's words may be both among their standing instructions and the reason for this call. The last place is kept. */
function saidOnce(brief: Section[]): Section[] {
  const words = brief.map((section) => 'person' in section && section.person);
  return brief.filter((_, index) => !words[index] || words.lastIndexOf(words[index] ?? false) === index);
}

function stuckGate(role: string, reason: string, blocked: Blocked | undefined): Gate {
  const requests = blocked ? requestsOf(blocked) : [];
  return {
    id: blocked ? 'blocked' : 'failed',
    title: blocked ? `${role} is blocked` : `${role} gave no valid result`,
    attention: [reason, ...requests],
    choices: {
      approve: requests.length > 0 ? 'allow this, and try again' : 'try again',
      changes: 'tell it how to go on',
    },
  };
}

/** The file in `file::title`. */
export const fileOfTest = (test: string): string => test.replace(/::.*/s, '');

/** The call again, with what the blocked agent asked for. */
function widened(input: AgentInput, { paths, packages, test_changes: tests }: Blocked): AgentInput {
  const opened = union(paths, tests?.map(fileOfTest));
  const { allow = [], deny } = input.paths ?? {};
  return {
    ...input,
    paths: { ...input.paths, allow: union(allow, opened), deny: deny?.filter((path) => !opened.includes(path)) },
    packages: union(input.packages, packages),
  };
}

/**
 * Calls an agent until it has a result. A person is asked when it is blocked or has failed twice. A writer's next
 * attempt starts from its last commit, and `work` follows the commits of a writer in its worktree.
 */
export async function callAgent<T extends Task>(
  run: Run,
  first: AgentInput<T>,
  work?: Work,
): Promise<AgentWork & { result: TaskResult<T> }> {
  const moved = first.paths && first.worktree === work?.worktree ? work : undefined;
  const total: AgentWork = { changes: [], strayed: [], installed: [] };
  const history: Section[] = [];
  let input: AgentInput = first;
  for (let failures = 0; ; ) {
    const reply = await run.step(run.next(input.role), 'agent', {
      ...input,
      brief: saidOnce([...input.brief, ...history]),
    });
    total.snapshot = reply.snapshot;
    total.told = reply.told;
    total.changes.push(...reply.changes);
    total.strayed = union(total.strayed, reply.strayed);
    total.installed = union(total.installed, reply.installed);
    input = { ...input, commit: reply.snapshot?.commit ?? input.commit };
    if (work) recordWriting(work, input.role, reply);
    if (moved) await advance(run, moved, input.commit);
    if (reply.status === 'done') return { ...total, result: reply.result as TaskResult<T> };

    const blocked = reply.status === 'blocked' ? reply.blocked : undefined;
    const reason = reply.status === 'blocked' ? reply.blocked.reason : reply.reason;
    history.push({ title: 'Why your last attempt stopped; what it wrote is still in the files', text: reason });
    if (!blocked && ++failures < ATTEMPTS_BEFORE_ASKING) continue;

    failures = 0;
    const gate = stuckGate(input.role, reason, blocked);
    const answer = await (moved ? gateOn(run, moved, gate) : run.gate(gate));
    if (moved) input = { ...input, commit: moved.head };
    if (answer.text) history.push({ person: answer.text });
    if (moved) instruct(moved, answer.text);
    if (answer.choice !== 'approve' || !blocked || !work || !input.paths) continue;
    grant(work, { ...blocked, testChanges: blocked.test_changes });
    input = widened(input, blocked);
    history.push({ say: ['The person has allowed what you asked for.', ...requestsOf(blocked)].join(' ') });
  }
}

export function recordWriting(work: Work, role: string, { changes, installed, strayed, leftOut }: AgentWork): void {
  noteLeftOut(work, leftOut);
  recordTouched(work, pathsOf(changes));
  grant(work, { paths: installed });
  if (strayed.length > 0) addNotes(work, `${role} wrote outside its paths, which was undone: ${listSome(strayed)}`);
}
