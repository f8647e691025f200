import { BY_RULE } from '../../engine/gate.ts';
import type { LiveEvent } from '../../engine/session.ts';
import type { Baseline, Proof, RedResult } from '../../proof/types.ts';
import { describeCheck, describeFinding } from '../../proof/describe.ts';
import { formatDollars, oneLine, plural } from '../../lib/format.ts';
import type { AgentResult } from '../../steps/agent/types.ts';

const MOST_FINDINGS = 5;

function describeReply(role: string, reply: AgentResult): string {
  if (reply.status === 'blocked') return `${role} is blocked: ${reply.blocked.reason}`;
  if (reply.status === 'failed') return `${role} gave no valid result: ${reply.reason}`;
  const { summary } = reply.result as { summary?: string };
  return summary ? `${role} says: ${summary}` : `${role} has answered`;
}

function describeResult(step: string, kind: string, result: unknown): string[] {
  if (kind === 'agent') return [describeReply(step.replace(/^.*\/|-\d+$/g, ''), result as AgentResult)];
  if (kind === 'baseline')
    return (result as Baseline).checks.map((check) => `before any change: ${describeCheck(check)}`);
  if (kind === 'red')
    return [
      (result as RedResult).red ? 'engine: the new tests fail, as they should' : 'engine: the new tests do not fail',
    ];
  if (kind !== 'prove') return [];
  const { checks, findings } = result as Proof;
  const more =
    findings.length > MOST_FINDINGS ? [`and ${plural(findings.length - MOST_FINDINGS, 'more finding')}`] : [];
  return [
    ...checks.map(describeCheck),
    ...findings.slice(0, MOST_FINDINGS).map((finding) => `✗ ${describeFinding(finding)}`),
    ...more,
  ].map((text) => `engine: ${text}`);
}

function linesFor(event: LiveEvent): string[] {
  switch (event.type) {
    case 'agent-started':
      return [`${event.role} starts, on ${event.model}`];
    case 'step-done':
      return describeResult(event.step, event.kind, event.result);
    case 'activity':
      return [`  ${event.role} ${event.kind}: ${event.text}`];
    case 'gate-opened':
      return [`${event.gate.id} gate opens: ${event.gate.title}`];
    case 'gate-answered': {
      const { choice, by, via, text } = event.answer;
      return [
        by === BY_RULE
          ? `${event.gate} gate continues by rule: ${via}`
          : `${event.gate} gate: ${choice}, by ${by} (${via})${text ? `: ${text}` : ''}`,
      ];
    }
    case 'limited':
      return [`waiting until ${new Date(event.until).toLocaleTimeString()}: ${event.reason}`];
    case 'told':
      return [`you said: ${event.text}`];
    case 'attached':
      return [`attached ${event.name}`];
    case 'budget-set':
      return [`the cap is ${formatDollars(event.usd)}`];
    case 'rewound':
      return [`rewound: ${event.reason}`];
    case 'paused':
      return [[event.state, event.error].filter(Boolean).join(': ')];
    case 'done':
      return [`done: ${event.outcome.result}`];
    default:
      return [];
  }
}

/** An event as lines of a log. Bookkeeping gives none. */
export const describeEvent = (event: LiveEvent): string[] =>
  linesFor(event).map((line) => line.slice(0, line.search(/\S|$/)) + oneLine(line, 300));
