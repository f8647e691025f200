import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import type { Settings } from '../../settings/settings.ts';
import type { Repo } from '../../lib/repo.ts';
import { serverFor, confine, environmentUnder, type Policy, policyOf, unconfined } from '../policy.ts';
import { commandOf } from '../program.ts';
import type { Provider } from '../providers.ts';
import type { HostSession } from '../session.ts';
import type { Route } from '../../engine/host.ts';
import type { AcpProfile, Launch, Observer } from './profile.ts';

export interface Agent {
  provider: Provider;
  profile: AcpProfile;
  settings: Settings;
  repo?: Repo;
}

export interface Running {
  child: ChildProcessWithoutNullStreams;
  /** Call once it has a session. */
  follow(): Promise<void>;
  refusedHosts(): Promise<string[]>;
}

const isSandboxed = ({ settings }: Agent) => settings.get('sandbox') === 'on';

function policyFor({ profile, settings }: Agent, route: Route): Policy {
  return policyOf(
    [...profile.needs(route), ...settings.get('provider-needs.<name>', route.provider)],
    profile.readable?.(),
  );
}

/** Starts the sandbox ahead of the call. */
export function warmUp(agent: Agent, route: Route): void {
  if (isSandboxed(agent)) serverFor(policyFor(agent, route));
}

/** Starts the program in an empty folder, under its host policy. */
export async function launch(agent: Agent, job: Launch, session: HostSession, observer: Observer): Promise<Running> {
  const { profile, provider, repo } = agent;
  if (job.kept) mkdirSync(job.kept, { recursive: true });
  const { args = [], env, follow } = (await profile.start?.(job)) ?? {};
  const policy = { ...policyFor(agent, job.route), listens: follow?.port, waitsForInput: profile.waitsForInput };
  if (job.kept) policy.writable.push(job.kept);
  policy.ports.push(Number(job.tools.port));
  const plain: [string, ...string[]] = [...commandOf(provider), ...args];
  const { command, address, refusedHosts } = isSandboxed(agent)
    ? await confine(plain, policy, session, repo)
    : unconfined(plain, policy);
  const [program, ...rest] = command;
  const child = session.start(program, rest, {
    cwd: session.scratch,
    env: { ...environmentUnder(policy), KAIROS_AGENT: '1', ...env },
  });
  child.stdout.on('data', session.resetSilence);
  return { child, refusedHosts, follow: async () => follow?.start(address, observer, session.over) };
}
