import { EventEmitter } from 'node:events';
import type { Move } from '../app/drive.ts';
import { describeEvent } from '../app/text/event.ts';
import type { AgentCall } from '../engine/host.ts';
import type { Listener, Session } from '../engine/session.ts';
import type { RunSummary } from '../engine/summary.ts';
import type { DriveOptions } from '../flows/drive.ts';
import { admit, admitRoute } from '../hosts/admission.ts';
import { hostFor } from '../hosts/host.ts';
import { builtInProvider } from '../hosts/providers.ts';
import { plain } from '../lib/style.ts';
import { delegate, type Delegation } from './delegation.ts';
import type { HostEditor } from './editor.ts';

/** A run that this server holds. It goes on between the editor's tool calls. */
export interface HeldRun {
  /** The role of the agent that a person started, which then has no orchestrator. */
  readonly alone?: string;
  readonly session: Session;
  readonly delegations: Set<Delegation>;
  /** Agent steps that have begun, and have no briefing yet. */
  readonly preparing: Set<string>;
  /** Emits `change`, and `line` with each line of progress. */
  readonly events: EventEmitter;
  readonly ended: Promise<RunSummary>;
  readonly over: boolean;
  /** Pauses the run, so that it can be resumed. */
  interrupt(): void;
}

/** Starts `move` with its agent calls handed to the editor. Gives the run's summary if nothing was left to do. */
export function holdRun(editor: HostEditor, move: Move, alone?: string): Promise<HeldRun | RunSummary> {
  const interruption = new AbortController();
  const delegations = new Set<Delegation>();
  const preparing = new Set<string>();
  const events = new EventEmitter().setMaxListeners(0);
  const briefing: string[] = [];
  let session: Session;
  let over = false;
  let opened!: () => void;
  const opening = new Promise<void>((resolve) => (opened = resolve));

  const listener: Listener = (event, held) => {
    session = held;
    opened();
    if (event.type === 'activity') return;
    if (event.type === 'step-started' && event.kind === 'agent') preparing.add(event.step);
    if (event.type === 'agent-started') briefing.push(event.step);
    if (event.type === 'gate-opened' || event.type === 'rewound') preparing.clear();
    if (event.type !== 'gate-opened' && event.type !== 'gate-answered')
      for (const line of describeEvent(event)) events.emit('line', plain(line));
    events.emit('change');
  };

  function call(agentCall: AgentCall) {
    // The engine announces an agent and calls its host in one turn of the event loop.
    const step = briefing.pop() ?? '';
    const { route, role } = agentCall;
    const { repo, settings, record } = session;
    if (!editor.serves(route)) {
      preparing.delete(step);
      return hostFor(route, { settings, repo }).then((host) => host.call(agentCall));
    }
    return delegate(agentCall, {
      ...(alone ? { agent: editor.agentOf(role) } : editor.dispatch(route, repo)),
      settings,
      patienceMs: editor.patienceMs,
      afterwards: alone && `Call \`begin\` with the role ${alone} and the run ${record.id}.`,
      offer(delegation) {
        preparing.delete(step);
        delegations.add(delegation);
        events.emit('change');
        return () => void delegations.delete(delegation);
      },
    });
  }

  const hosts: DriveOptions['hosts'] = {
    reroute: editor.reroute,
    hostFor: async () => ({ call }),
    async admit(route, needs) {
      if (!editor.serves(route)) {
        editor.requireVariables?.(session.repo);
        return admit(route, needs, session);
      }
      // The editor supplies the account and the program, so only the route itself is checked.
      if (builtInProvider(route.provider)) admitRoute(route, needs, session);
      if (!alone) editor.dispatch(route, session.repo);
    },
  };

  const { signal } = interruption;
  const ended = move({ signal, hosts, listeners: [listener], waitAtGates: true, waitOutLimits: true }).finally(() => {
    over = true;
    events.emit('change');
  });
  const held: HeldRun = {
    alone,
    delegations,
    preparing,
    events,
    ended,
    interrupt: () => interruption.abort(),
    get session() {
      return session;
    },
    get over() {
      return over;
    },
  };
  return Promise.race([opening.then(() => held), ended]);
}
