import { label, type Tone } from '../../../app/document/tone.ts';
import type { Phase } from '../../views/phases.ts';
import { Card } from '../parts/basics.tsx';
import { Icon, type IconName } from '../parts/icon.tsx';

const LOOKS: Record<Phase['state'], [Tone, IconName, string]> = {
  done: ['good', 'check', 'Done'],
  working: ['active', 'later', 'Working'],
  waiting: ['waiting', 'gate', 'Waits for you'],
  halted: ['neutral', 'pause', 'Halted here'],
  ahead: ['neutral', 'later', 'Still to come'],
};

export function Flow({ phases, goal }: { phases: Phase[]; goal?: string }) {
  return (
    <Card title="Flow" aside={goal && `Goal: ${goal}`}>
      <ol class="flow">
        {phases.map(({ name, state, roles }) => {
          const [tone, icon, title] = LOOKS[state];
          return (
            <li key={name} class={`${tone} is-${state}`}>
              <span class="node">
                <Icon name={icon} title={title} />
              </span>
              <b>{name}</b>
              {roles
                .filter(({ role, calls }) => calls > 1 || label(role) !== name)
                .map(({ role, calls, isWorking }) => (
                  <small class={isWorking ? 'toned active' : ''}>
                    {label(role)}
                    {calls > 1 && ` ×${calls}`}
                  </small>
                ))}
            </li>
          );
        })}
      </ol>
    </Card>
  );
}
