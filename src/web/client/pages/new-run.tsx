import { useLayoutEffect, useRef } from 'preact/hooks';
import type { RunSummary } from '../../../engine/summary.ts';
import { call, useAction } from '../api.ts';
import { Problem } from '../parts/basics.tsx';
import { goTo, hrefOf } from '../route.ts';
import { useStored } from '../stored.ts';

const BLANK = { request: '', budget: '', unattended: false };

export function NewRunPage() {
  const [form, change, forget] = useStored('new-run', BLANK);
  const { isBusy, error, perform } = useAction();
  const request = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => request.current?.focus(), []);

  function start(event: Event): void {
    event.preventDefault();
    perform(async () => {
      const { id } = await call<RunSummary>('runs', form);
      forget();
      goTo(hrefOf(id));
    });
  }

  return (
    <form class="stack slim" onSubmit={start}>
      <header>
        <h1>New run</h1>
        <p class="muted">
          It starts from your last commit and works on a branch of its own. Your checkout stays as it is.
        </p>
      </header>
      <div class="card stack">
        <label class="field">
          What should be built or fixed?
          <textarea
            ref={request}
            rows={7}
            placeholder="A request, or an issue such as #42"
            value={form.request}
            onInput={({ currentTarget }) => change({ request: currentTarget.value })}
          />
        </label>
        <label class="field">
          Spending cap, in dollars
          <input
            class="short"
            inputMode="decimal"
            placeholder="As in your settings"
            value={form.budget}
            onInput={({ currentTarget }) => change({ budget: currentTarget.value })}
          />
        </label>
        <label class="choice">
          <input
            type="checkbox"
            checked={form.unattended}
            onChange={({ currentTarget }) => change({ unattended: currentTarget.checked })}
          />
          <span>
            Pass gates that hold nothing to decide
            <small>It still waits on a failed check, a high or critical finding, a blocked agent and the cap.</small>
          </span>
        </label>
        <Problem error={error} />
        <p>
          <button type="submit" class="button primary" aria-busy={isBusy}>
            Start run
          </button>
        </p>
      </div>
    </form>
  );
}
