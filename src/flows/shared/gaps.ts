import type { Section } from '../../contracts/brief.ts';
import type { TaskResult } from '../../contracts/results.ts';
import type { Run } from '../../engine/flow.ts';
import type { WritablePaths } from '../../lib/writable-paths.ts';
import { describeGap } from '../../proof/gaps/describe.ts';
import { recordWriting } from './call.ts';
import { gapKey, isSound, seekGaps } from './prove.ts';
import { addNotes, advance, recordGapReasons, type Work } from './work.ts';
import { approvedPaths } from './write.ts';

const TASK = `The tests pass, and they would also pass with each wrong version that the gaps show. For each gap, add a test that fails on that version, or say under \`reasons\` why none is needed, as where both versions mean the same. Assert what a caller sees. A \`test-only\` or \`unfinished\` gap needs code, not a test: finish the work. If a new test shows a bug, fix the bug. You are asked once.`;

/**
 * Looks for gaps in sound work, and sends them to the writer once. Gaps are advice, so a writer that fails or gives up
 * opens no gate. From here on, every proof of the work brings its gaps up to date.
 */
export async function closeGaps(
  run: Run,
  work: Work,
  writer: { role: string; brief: Section[]; paths?: WritablePaths },
  prove: () => Promise<unknown>,
): Promise<void> {
  if (work.gapReasons || !work.proof?.canHaveGaps || !isSound(work)) return;
  recordGapReasons(work, {});
  const gaps = await seekGaps(run, work);
  if (gaps.length === 0) return;

  const listed = { title: 'Gaps', text: gaps.map((gap, index) => `G${index + 1} ${describeGap(gap)}`).join('\n\n') };
  const { role, paths = approvedPaths(work) } = writer;
  const reply = await run.step(run.next(role), 'agent', {
    role,
    task: 'close-gaps',
    commit: work.head,
    paths,
    brief: [...writer.brief, listed, { say: TASK }],
  });
  if (reply.status !== 'done') {
    // What it left half-done is not taken.
    await run.step(run.next('publish'), 'publish', { commit: work.head });
    return addNotes(work, `${role} did not finish with the gaps, so they stand.`);
  }
  const { reasons } = reply.result as TaskResult<'close-gaps'>;
  const reasonFor = (index: number) => reasons.find(({ gap }) => gap.trim().toUpperCase() === `G${index + 1}`)?.reason;
  recordGapReasons(work, Object.fromEntries(gaps.map((gap, index) => [gapKey(gap), reasonFor(index)])));
  recordWriting(work, role, reply);
  const before = work.head;
  await advance(run, work, reply.snapshot?.commit ?? before);
  await (work.head === before ? seekGaps(run, work) : prove());
}
