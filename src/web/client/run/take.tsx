import { useState } from 'preact/hooks';
import type { RunSummary } from '../../../engine/summary.ts';
import type { Reported } from '../../server/actions.ts';
import { NEEDS_A_YES } from '../../statuses.ts';
import type { RunView } from '../../views/run.ts';
import { call, useAction } from '../api.ts';
import { refresh } from '../live.ts';
import { Button, Problem } from '../parts/basics.tsx';
import { runPath } from '../route.ts';

/** Merges a finished run, or opens its pull request. Each asks once before it acts. */
export function Take({ run: { id, branch }, result }: { run: RunSummary; result: NonNullable<RunView['result']> }) {
  const { into, merged, pull } = result;
  const [asked, setAsked] = useState<'merge' | 'pull'>();
  const [report, setReport] = useState<Reported>();
  const { isBusy, error, perform } = useAction();
  const question = error?.status === NEEDS_A_YES ? error.message : undefined;
  const send = (action: 'merge' | 'pull', body: object) =>
    perform(async () => {
      setReport(undefined);
      setReport(await call<Reported>(runPath(id, action), body).finally(() => setAsked(undefined)));
      refresh(id);
    });
  const choice = (name: string, onPress: () => void, look = '') => (
    <Button key={name} look={`button ${look}`} isBusy={isBusy} onPress={onPress}>
      {name}
    </Button>
  );

  function choices() {
    if (question)
      return [
        choice('Yes, update it', () => send('pull', { update: true }), 'primary'),
        choice('No', () => send('pull', { update: false })),
      ];
    if (asked)
      return [
        choice(asked === 'merge' ? 'Yes, merge' : 'Yes, push', () => send(asked, { into }), 'primary'),
        choice('Cancel', () => setAsked(undefined)),
      ];
    return [
      !merged && into && choice(`Merge into ${into}`, () => setAsked('merge'), 'primary'),
      choice(pull ? `Update pull request #${pull}` : 'Open a pull request', () => setAsked('pull')),
    ];
  }

  const prompts = {
    merge: `Merge ${branch} into ${into} in your checkout? If ${into} has moved on, the two are first proven together.`,
    pull: `Push ${branch}, and ${pull ? 'update its' : 'open a draft'} pull request?`,
  };
  return (
    <div class="take">
      {merged && <b>Merged into {into || 'your checkout'}.</b>}
      <p role="status">{isBusy ? 'Working…' : (question ?? (asked && prompts[asked]))}</p>
      <div class="actions">{choices()}</div>
      {!question && <Problem error={report?.failed ? { message: report.text } : error} />}
      {report && !report.failed && <p class="verbatim">{report.text}</p>}
      {report?.url && /^https?:/.test(report.url) && (
        <a href={report.url} target="_blank" rel="noreferrer">
          See the pull request
        </a>
      )}
    </div>
  );
}
