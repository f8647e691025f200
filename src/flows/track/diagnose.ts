import type { Section } from '../../contracts/brief.ts';
import { toJson } from './rules/layout.ts';
import type { Run } from '../../engine/flow.ts';
import { callAgent } from '../shared/call.ts';
import { addNotes } from '../shared/work.ts';
import { adrBrief, designBrief, planBrief } from './briefs.ts';
import { showGate } from './research.ts';
import type { Phase, Redo, Track } from './track.ts';

const ROUTES: Record<string, [phase: Phase, label: string]> = {
  adr: ['adr', 'the decisions'],
  spec: ['spec', 'the spec'],
  type: ['types', 'the types'],
  impl_plan: ['plan', 'the plan'],
  impl: ['implementation', 'the code'],
};

/** Finds the phase that owns a finding's cause. A person may pick another. */
export async function diagnose(run: Run, track: Track, finding: Section[]): Promise<Redo> {
  const role = 'rollback-diagnoser';
  for (let said = finding; ; ) {
    const brief = [...adrBrief(track), ...designBrief(track), planBrief(track), ...said];
    const { result } = await callAgent(run, { role, task: 'rollback', commit: track.work.head, brief });
    const { routing_target: target, reason, recommended_next_action: action } = result;
    await run.step(run.next('artifacts'), 'artifacts', { texts: { 'diagnosis.json': toJson(result) } });
    const isShownLater = track.input.lean && ['spec', 'type', 'impl_plan'].includes(target);
    if (isShownLater) addNotes(track.work, `Redone from ${ROUTES[target]?.[1]} on: ${reason}`);
    const answer = await showGate(run, track, {
      id: 'diagnosis',
      title: `The cause lies in ${ROUTES[target]?.[1]}`,
      decided: [reason, action],
      options: [...new Set([target, ...Object.keys(ROUTES)])].map((id) => ({
        id,
        label: `redo ${ROUTES[id]?.[1]}, and what rests on that`,
      })),
      choices: { approve: 'go on', changes: 'tell it more' },
      clear: true,
      continues: isShownLater ? 'the change to the design has a gate of its own' : undefined,
    });
    const { choice, option = target, text = '' } = answer;
    const diagnosis = { title: 'The diagnosis', text: option === target ? `${reason}\n\n${action}` : '' };
    if (choice === 'approve') return { phase: ROUTES[option]?.[0] ?? 'implementation', brief: [...said, diagnosis] };
    said = [...said, { person: text }];
  }
}
