import { call, useAction } from '../api.ts';
import { runPath } from '../route.ts';
import { useStored } from '../stored.ts';
import { Button, Card, Problem } from './basics.tsx';

/** A question about a run, for a read-only agent. The last answer is kept, since it was paid for. */
export function Ask({ id }: { id: string }) {
  const [{ text, asked, answer }, change] = useStored(`question/${id}`, { text: '', asked: '', answer: '' });
  const { isBusy, error, perform } = useAction();
  const ask = async () =>
    change({ ...(await call<{ answer: string }>(runPath(id, 'ask'), { text })), asked: text, text: '' });
  return (
    <Card title="Ask" aside="Changes nothing">
      <div class="steer">
        <textarea
          rows={2}
          aria-label="Your question"
          placeholder="A question about this run"
          value={text}
          readOnly={isBusy}
          onInput={({ currentTarget }) => change({ text: currentTarget.value })}
        />
        <div class="actions">
          <Button isBusy={isBusy} onPress={() => perform(ask)}>
            Ask
          </Button>
        </div>
        <Problem error={error} />
        <div role="status">
          {answer && <small class="verbatim">You asked: {asked}</small>}
          <p class="verbatim">{isBusy ? 'An agent is looking…' : answer}</p>
        </div>
      </div>
    </Card>
  );
}
