import type { CheckResult, CriterionEvidence } from '../../../engine/evidence.ts';
import { outcomeOf } from '../../../proof/describe.ts';
import { formatDuration } from '../../../lib/format.ts';
import { label, toneOf } from '../../../app/document/tone.ts';
import { Badge, Card } from './basics.tsx';
import { Icon } from './icon.tsx';

const MOST_FAILING = 10;

function Check({ check }: { check: CheckResult }) {
  const { passed, command, failing, output, cached, durationMs } = check;
  return (
    <li class="evidence">
      <span class={`mark ${passed ? 'good' : 'bad'}`}>
        <Icon name={passed ? 'check' : 'cross'} title={passed ? 'Passed' : 'Failed'} />
      </span>
      <div>
        <p>
          <code>{command}</code> <span class="muted">{outcomeOf(check)}</span>
        </p>
        {failing.slice(0, MOST_FAILING).map((test) => (
          <p class="failing">{test}</p>
        ))}
        {output && (
          <details open={failing.length === 0}>
            <summary>Output</summary>
            <pre>{output}</pre>
          </details>
        )}
      </div>
      <small>{cached ? 'cached' : formatDuration(durationMs)}</small>
    </li>
  );
}

const RESULT_WORDS = { failed: 'fails', passed: 'passes', 'not-run': 'not run', missing: 'missing' };

function Result({ result, when }: { result: keyof typeof RESULT_WORDS; when: string }) {
  return (
    <Badge tone={result === 'missing' ? 'bad' : (toneOf(result) ?? 'neutral')}>
      {RESULT_WORDS[result]} {when}
    </Badge>
  );
}

function Criterion({ criterion, doubt }: { criterion: CriterionEvidence; doubt?: string }) {
  const { id, text, results } = criterion;
  const state = doubt === undefined ? criterion.state : 'unmet';
  const tone = toneOf(state) ?? 'neutral';
  return (
    <li class="evidence">
      <span class={`mark ${tone}`}>
        <Icon name={state === 'proven' ? 'check' : state === 'unmet' ? 'cross' : 'dash'} />
      </span>
      <div>
        <p>
          <span class="id">{id}</span> {text}
        </p>
        {doubt && <p class="toned bad sentence">{doubt}</p>}
        {results.map((result) => (
          <p class="red-green">
            <Result result={result.without} when="before" />
            <Icon name="arrow" />
            <Result result={result.with} when="after" />
            <small>{result.test}</small>
          </p>
        ))}
      </div>
      <small class={`toned ${tone}`}>{label(state)}</small>
    </li>
  );
}

interface Props {
  checks?: CheckResult[];
  criteria?: CriterionEvidence[];
  /** By criterion, why its passing tests don't prove it. */
  doubts?: Record<string, string>;
}

export function Evidence({ checks = [], criteria = [], doubts = {} }: Props) {
  if (checks.length + criteria.length === 0) return null;
  return (
    <Card title="Evidence" aside="Run by Kairos, not reported by an agent" flush>
      <ul class="rows">
        {checks.map((check) => (
          <Check check={check} />
        ))}
        {criteria.map((criterion) => (
          <Criterion criterion={criterion} doubt={doubts[criterion.id]} />
        ))}
      </ul>
    </Card>
  );
}
