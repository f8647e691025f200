import { EventEmitter } from 'node:events';
import { noteEditor } from '../app/drive.ts';
import { describeEvent } from '../app/text/event.ts';
import type { HostEditor } from '../editor/host-editor.ts';
import type { AgentCall } from '../engine/host.ts';
import type { Listener, Session } from '../engine/session.ts';
import type { DriveOptions } from '../flows/drive.ts';
import { admit, admitRoute } from '../hosts/admission.ts';
import { hostFor } from '../hosts/host.ts';
import { builtInProvider } from '../hosts/providers.ts';
import type { Repo } from '../lib/repo.ts';
import { plain } from '../lib/style.ts';
import { loadSettings } from '../settings/settings.ts';
import { delegate, type Delegation } from './delegation.ts';
import type { Ask } from './forms.ts';

export interface JobContext {
  /** Options that hand a run's agent calls to the editor. */
  driving: DriveOptions;
  /** Undefined in an editor that can't show a form. */
  ask?: Ask;
}

/** A command that this server is carrying out, and the run that it holds. It goes on between the editor's tool calls. */
export interface HeldRun {
  /** The role of the agent that a person started, which then has no orchestrator. */
  readonly alone?: string;
  /** Undefined until the command moves a run, which some never do. */
  session?: Session;
  readonly delegations: Set<Delegation>;
  /** Agent steps that have begun, and have no briefing yet. */
  readonly preparing: Set<string>;
  /** The command's own forms. Only a tool call that is open can show one. `details` are its lines after the first. */
  readonly forms: { details?: string; show(ask: Ask | undefined): Promise<void> }[];
  /** Emits `change`, and `line` with each line of progress. */
  readonly events: EventEmitter;
  /** The text that reports how the command ended. */
  readonly ended: Promise<string>;
  over: boolean;
  /** Pauses the run, so that it can be resumed. */
  interrupt(): void;
}

interface Holding {
  editor: HostEditor;
  repo: Repo;
  hasForms: boolean;
  alone?: string;
}

/** Starts `job` with its agent calls handed to the editor. */
export function holdRun(
  { editor, repo: home, hasForms, alone }: Holding,
  job: (context: JobContext) => Promise<string>,
): HeldRun {
  const interruption = new AbortController();
  const delegations = new Set<Delegation>();
  const preparing = new Set<string>();
  const events = new EventEmitter().setMaxListeners(0);
  const briefing: string[] = [];
  const forms: HeldRun['forms'] = [];
  const context = () => held.session ?? { repo: home, settings: loadSettings(home) };

  const listener: Listener = (event, session) => {
    held.session = session;
    if (event.type === 'resumed') noteEditor(session.repo, session.record.id, editor.resumeCommand);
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
    const { repo, settings } = context();
    if (!editor.serves(route)) {
      preparing.delete(step);
      return hostFor(route, { settings, repo }).then((host) => host.call(agentCall));
    }
    return delegate(agentCall, {
      ...(alone ? { agent: editor.agentOf(role) } : editor.dispatch(route, repo)),
      settings,
      patienceMs: editor.patienceMs,
      afterwards: alone && `Call \`begin\` with the role ${alone} and the run ${held.session?.record.id}.`,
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
    agentFor: (route) => (editor.serves(route) && !alone ? editor.dispatch(route, context().repo).agent : undefined),
    hostFor: async () => ({ call }),
    async admit(route, needs) {
      if (!editor.serves(route)) {
        editor.requireVariables?.(context().repo);
        return admit(route, needs, context());
      }
      // The editor supplies the account and the program, so only the route itself is checked.
      if (builtInProvider(route.provider)) admitRoute(route, needs, context());
      if (!alone) editor.dispatch(route, context().repo);
    },
  };

  const { signal } = interruption;
  const ask: Ask = (form) =>
    new Promise((resolve) => {
      signal.addEventListener('abort', () => resolve(undefined));
      const details = form.message.split('\n').slice(1).join('\n').trim();
      forms.push({ details, show: async (ask) => resolve(await ask?.(form)) });
      events.emit('change');
    });
  const driving = { signal, hosts, listeners: [listener], waitAtGates: true, waitOutLimits: true };
  const ended = Promise.resolve({ driving, ask: hasForms ? ask : undefined })
    .then(job)
    .finally(() => {
      held.over = true;
      events.emit('change');
    });
  // A failure is reported by the tool call that next asks about the command.
  ended.catch(() => {});
  const held: HeldRun = {
    alone,
    delegations,
    preparing,
    forms,
    events,
    ended,
    over: false,
    interrupt: () => interruption.abort(),
  };
  return held;
}
