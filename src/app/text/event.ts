import type { CheckResult } from '../../engine/evidence.ts';
import { BY_RULE } from '../../engine/gate.ts';
import type { LiveEvent } from '../../engine/session.ts';
import type { GapReport, Baseline, Proof, RedResult } from '../../proof/types.ts';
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

interface Line {
  text: string;
  failed?: boolean;
}

/** Leads a line with the task or part that a step belongs to, where several work side by side. */
export const taskLabel = (step: string): string => /([^/]+)\.task(?:-\d+)?\//.exec(step)?.[1]?.concat(': ') ?? '';

function describeResult(step: string, kind: string, result: unknown): (string | Line)[] {
  if (kind === 'command') {
    const check = result as CheckResult;
    const said = check.passed ? '' : ` (${oneLine(check.output?.trim().split('\n').at(-1) ?? '', 120)})`;
    return [{ text: `engine: ${describeCheck(check)}${said}`, failed: !check.passed }];
  }
  if (kind === 'agent') return [describeReply(step.replace(/^.*\/|-\d+$/g, ''), result as AgentResult)];
  if (kind === 'baseline')
    return (result as Baseline).checks.map((check) => ({
      text: `before any change: ${describeCheck(check)}`,
      failed: !check.passed,
    }));
  if (kind === 'red')
    return [
      (result as RedResult).red ? 'engine: the new tests fail, as they should' : 'engine: the new tests do not fail',
    ];
  if (kind === 'gaps') {
    const { gaps, mutants, notes } = result as GapReport;
    const found = gaps
      .slice(0, MOST_FINDINGS)
      .map(({ file, line, evidence }) => `gap at ${file}:${line}: ${evidence.split('\n').at(-1)}`);
    const none =
      gaps.length + notes.length === 0 ? [`no gap: the tests noticed ${plural(mutants.killed, 'wrong version')}`] : [];
    return [...found, ...none, ...notes].map((text) => `engine: ${text}`);
  }
  if (kind !== 'prove') return [];
  const { checks, findings } = result as Proof;
  const more = findings.length - MOST_FINDINGS;
  return [
    ...checks.map((check) => ({ text: `engine: ${describeCheck(check)}`, failed: !check.passed })),
    ...findings
      .slice(0, MOST_FINDINGS)
      .map((finding) => ({ text: `engine: ✗ ${describeFinding(finding)}`, failed: true })),
    ...(more > 0 ? [`engine: and ${plural(more, 'more finding')}`] : []),
  ];
}

function linesFor(event: LiveEvent): (string | Line)[] {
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

/** An event as lines of a log. An event that a person need not see gives none. */
export const eventLines = (event: LiveEvent): Line[] =>
  linesFor(event).map((line) => {
    const { text, failed }: Line = typeof line === 'string' ? { text: line } : line;
    return {
      text: text.slice(0, text.search(/\S|$/)) + ('step' in event ? taskLabel(event.step) : '') + oneLine(text, 300),
      failed,
    };
  });

export const describeEvent = (event: LiveEvent): string[] => eventLines(event).map(({ text }) => text);
