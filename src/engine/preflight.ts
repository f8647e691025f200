import { hash } from 'node:crypto';
import { confirm } from '../settings/confirmations.ts';
import { loadSettings } from '../settings/settings.ts';
import { requireBash } from '../workspace/commands/environment.ts';
import { sandboxProblem } from '../workspace/sandbox.ts';
import { type Asking, ask } from './ask.ts';
import type { Session } from './session.ts';

const wasAnswered = ({ record }: Session, step: string) => record.answers.some((answered) => answered.step === step);

/** Asks about what only a person may allow: the repo's proposed settings, and commands without a sandbox. */
export async function preflight(session: Session, asking: Asking): Promise<void> {
  requireBash();
  const settings = loadSettings(session.repo);
  const { proposals } = settings;
  const trustStep = `settings-gate-${hash('sha256', JSON.stringify(proposals)).slice(0, 8)}`;
  if (proposals.length > 0 && !wasAnswered(session, trustStep)) {
    const answer = await ask(session, asking, trustStep, {
      id: 'settings',
      title: "This repo's settings ask for more than the defaults allow",
      attention: proposals.map(({ key, value, source }) => `${key}: ${value}  (${source})`),
      choices: { approve: 'allow these in this repo, until they change', skip: 'run without them' },
    });
    if (answer.choice === 'approve') confirm(session.repo, proposals);
  }

  const wanted = settings.get('sandbox') === 'on';
  const problem = wanted ? await sandboxProblem() : undefined;
  if (problem && !wasAnswered(session, 'sandbox-gate')) {
    await ask(session, asking, 'sandbox-gate', {
      id: 'sandbox',
      title: 'This machine has no sandbox',
      attention: [
        problem,
        "Without one, agents' commands and the project's tests can reach all that you can.",
        'Install it and run `kairos resume`, or put `sandbox: off` in ~/.kairos-cfg/config to stop this question.',
      ],
      choices: { approve: 'go on without a sandbox, for this run' },
    });
  }
  await session.configure(wanted && !problem);
}
