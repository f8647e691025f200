import { createLogUpdate } from 'log-update';
import { taskLabel } from '../../app/text/event.ts';
import type { LiveEvent, Session } from '../../engine/session.ts';
import { formatCost, formatDuration, oneLine } from '../../lib/format.ts';
import { bold, dim, plain } from '../../lib/style.ts';
import { wrapped } from './wrap.ts';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 100;

/** A live line for each working agent or running check: role, model, current action, time and cost. */
export function showProgress() {
  const draw = createLogUpdate(process.stderr, { showCursor: true });
  const working = new Map<string, { who: string; action: string; since: number; costUsd?: number }>();
  let held: string[] | undefined;
  let total = '';

  function render(): void {
    if (held) return;
    const frame = FRAMES[Math.floor(Date.now() / FRAME_MS) % FRAMES.length];
    const lines = [...working.values()].map(({ who, action, since, costUsd }) => {
      const figures = [
        formatDuration(Date.now() - since),
        ...(costUsd === undefined ? [] : [formatCost({ costUsd })]),
      ].join(' ');
      const room = Math.max(10, (process.stderr.columns || 80) - who.length - figures.length - 6);
      return `${frame} ${bold(who)} ${dim(figures)} ${oneLine(plain(action), room)}`;
    });
    if (lines.length > 0)
      draw([...lines, dim(`  ${total} so far. Ctrl-C pauses; kairos tell "…" corrects the agent.`)].join('\n'));
    else draw.clear();
  }
  const timer = setInterval(render, FRAME_MS).unref();

  /** Prints a permanent line above the progress lines. */
  function print(line: string): void {
    if (held) return void held.push(line);
    draw.clear();
    process.stderr.write(`${wrapped(line)}\n`);
  }

  return {
    print,
    follow(event: LiveEvent, { record }: Session) {
      total = formatCost(record);
      const step = 'step' in event ? event.step : '';
      const current = working.get(step);
      if (event.type === 'agent-started')
        working.set(step, {
          who: `${taskLabel(step)}${event.role} (${event.model})`,
          action: 'starting',
          since: Date.now(),
        });
      else if (event.type === 'activity')
        working.set(step, {
          who: taskLabel(step) + event.role,
          since: Date.now(),
          ...current,
          action: event.kind === 'says' || event.role === 'engine' ? event.text : `${event.kind} ${event.text}`,
        });
      else if (event.type === 'usage' && current && event.costUsd !== undefined)
        current.costUsd = (current.costUsd ?? 0) + event.costUsd;
      else if (event.type === 'step-done' || event.type === 'limited') working.delete(step);
      else if (event.type === 'rewound' || event.type === 'paused') working.clear();
    },
    /** Hides the progress lines until `work` has ended. */
    async hiddenDuring<T>(work: () => Promise<T>): Promise<T> {
      draw.clear();
      const lines: string[] = [];
      held = lines;
      try {
        return await work();
      } finally {
        held = undefined;
        lines.forEach(print);
      }
    },
    close() {
      clearInterval(timer);
      draw.clear();
    },
  };
}
