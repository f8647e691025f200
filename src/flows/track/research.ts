import type { Answer, Gate } from '../../engine/gate.ts';
import type { Section } from '../../contracts/brief.ts';
import { oneLine } from '../../lib/format.ts';
import { bullets } from '../../lib/markdown.ts';
import type { Run } from '../../engine/flow.ts';
import { callAgent } from '../shared/call.ts';
import { gateOn, type Work } from '../shared/work.ts';
import { researchBrief } from './briefs.ts';
import { refresh, type Track } from './track.ts';

const MOST_ROUNDS = 2;

/** The answer goes into every later author's brief, and into `research.md`. */
async function research(run: Run, track: Track, questions: string[], { head, worktree }: Work): Promise<string> {
  const brief = [{ title: 'The question', text: questions.join('\n') }];
  const input = { role: 'researcher', task: 'research', commit: head, brief, worktree } as const;
  const { answer, evidence, doubts, advice } = (await callAgent(run, input)).result;
  const parts = [answer, bullets([...evidence, ...doubts.map((doubt) => `Not sure: ${doubt}`)]), advice];
  const text = parts.filter(Boolean).join('\n\n');
  track.research.push(`## ${oneLine(questions.join(' '))}\n\n${text}`);
  await run.step(run.next('artifacts'), 'artifacts', { texts: { 'research.md': `${track.research.join('\n\n')}\n` } });
  return text;
}

/** Makes a call, and makes it again with the researcher's answers for as long as it asks for some. */
export async function withResearch<Result extends { research: string[] }>(
  run: Run,
  track: Track,
  call: (answers: Section[]) => Promise<Result>,
  work = track.work,
): Promise<Result> {
  for (let round = 0; ; round++) {
    const isLast = round === MOST_ROUNDS;
    const result = await call([researchBrief(track), { say: isLast ? 'No more research can be done.' : '' }]);
    if (result.research.length === 0 || isLast) return result;
    await research(run, track, result.research, work);
  }
}

/** A gate of a track. A reply such as `research: does the parser stream?` is answered, and the gate shown again. */
export async function showGate(run: Run, track: Track, gate: Gate): Promise<Answer> {
  for (let shown = gate; ; ) {
    const answer = await gateOn(run, track.work, shown);
    await refresh(run, track);
    const question = answer.choice === 'changes' && /^\s*research\s*:\s*(\S.*)/is.exec(answer.text ?? '')?.[1];
    if (!question) return answer;
    const found = await research(run, track, [question], track.work);
    shown = { ...gate, attention: [`The researcher says: ${found}`, ...(gate.attention ?? [])], clear: false };
  }
}
