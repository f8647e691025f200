import { relative, resolve } from 'node:path';
import { refuseAgents } from '../../engine/answer.ts';
import { admit, admitExec } from '../../hosts/admission.ts';
import { claudeAdapter } from '../../hosts/profile/adapters.ts';
import { loadCapability } from '../../hosts/profile/catalog.ts';
import { readRepoFile } from '../../hosts/profile/repo-file.ts';
import { providerNames } from '../../hosts/providers.ts';
import { routeFor } from '../../hosts/routing.ts';
import { EXIT, UsageError } from '../../lib/errors.ts';
import { formatCost, listSome, oneLine } from '../../lib/format.ts';
import { suggest } from '../../lib/nearest.ts';
import type { Repo } from '../../lib/repo.ts';
import { dim, plain } from '../../lib/style.ts';
import { loadSettings } from '../../settings/settings.ts';
import type { Output } from '../text/output.ts';
import type { Job } from './execute.ts';
import { lastCall } from './history.ts';

interface Options {
  host: string;
  briefingFile: string;
  timeoutSeconds: string;
  allow?: string[];
  resume?: boolean;
}

const DISCIPLINE =
  'Do what the briefing asks and no more. Keep scratch files in tmp/. Never stage, commit or push, and never edit a recorded verdict. If you are blocked, stop and say why.';

/** The files that say what agents may do. */
const PROTECTED = ['.harness/', '.kairos-cfg/', '.claude/', '.agents/', '.codex/'];

const MAX_SECONDS = 7 * 24 * 3600;
const EXIT_CODES = {
  done: EXIT.ok,
  blocked: EXIT.failed,
  failed: EXIT.failed,
  limited: EXIT.waiting,
  capped: EXIT.waiting,
};

const say = (text: string) => void process.stderr.write(`${dim(plain(text))}\n`);

/** SoTOHE's form: the outcome, then one line for each field. */
function outcomeText(outcome: string, fields: Record<string, string | number | undefined>): string {
  const lines = Object.entries(fields).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}: ${oneLine(String(value))}`,
  );
  return plain([`CAPABILITY_EXEC_OUTCOME: ${outcome}`, ...lines].join('\n'));
}

function readBriefing(repo: Repo, path: string): string {
  const briefing = readRepoFile(repo, path);
  if (!briefing?.trim())
    throw new UsageError(
      `The briefing ${path} ${briefing === undefined ? 'does not exist' : 'is empty'}.`,
      'Write the task in it.',
    );
  return briefing;
}

/** Ends the agent at the time limit or on Ctrl-C, so that its work so far is kept. */
function stopSignal(seconds: number): AbortSignal {
  const stop = new AbortController();
  setTimeout(() => stop.abort(new Error(`It was stopped at the time limit of ${seconds} s.`)), seconds * 1000).unref();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stop.abort(new Error('It was interrupted.')));
  return stop.signal;
}

async function executed(job: Job): Promise<Output> {
  const { report, usage, changes, strayed, base, commit, branch, status } = await (
    await import('./execute.ts')
  ).execute(job);
  const { provider, model, effort } = job.route;
  const fields = {
    provider,
    exit_code: EXIT_CODES[status],
    capability: job.capability.role,
    model,
    effort,
    status,
    branch,
  };
  const apply = branch && `git diff --binary --no-ext-diff ${base.slice(0, 12)} ${commit.slice(0, 12)} | git apply`;
  const summary = outcomeText('executed', {
    ...fields,
    changed: listSome(changes.map(({ path }) => path)) || undefined,
    undone: listSome(strayed) || undefined,
    apply,
    usage: usage.costUsd > 0 ? `${usage.tokens} tokens, ${formatCost(usage)}` : `${usage.tokens} tokens, cost unknown`,
  });
  return {
    json: { outcome: 'executed', ...fields, report, resumed: job.past !== undefined, changes, strayed, apply, usage },
    // An agent's words must not pass for the line that callers look for.
    text: `${plain(report).replaceAll('CAPABILITY_EXEC_OUTCOME', 'capability exec outcome')}\n\n${summary}`,
    exitCode: EXIT_CODES[status],
  };
}

export async function exec(repo: Repo, name: string, options: Options): Promise<Output> {
  refuseAgents();
  const seconds = Number(options.timeoutSeconds);
  if (!Number.isInteger(seconds) || seconds < 1 || seconds > MAX_SECONDS)
    throw new UsageError(`--timeout-seconds takes a whole number from 1 to ${MAX_SECONDS}.`);
  const context = { repo, settings: loadSettings(repo) };
  for (const warning of context.settings.warnings) say(`warning: ${warning}`);
  const hosts = [...providerNames(context.settings), 'terminal'];
  if (!hosts.includes(options.host))
    throw new UsageError(`Unknown host "${options.host}". ${suggest(options.host, hosts)}`);
  const briefingFile = relative(repo.root, resolve(options.briefingFile));
  const briefing = readBriefing(repo, briefingFile);
  const capability = loadCapability(name, context);
  const route = routeFor(name, capability, context);
  // Only Claude Code can start a subagent on a given model; every other host gets a program of its own.
  const inHost = options.host === 'claude' && route.provider === 'claude';
  admitExec(route, capability, { ...context, inHost });

  if (inHost) {
    const { provider, model, effort } = route;
    const discipline = options.allow ? `${DISCIPLINE} Write only: ${options.allow.join(', ')}.` : DISCIPLINE;
    const fields = {
      capability: name,
      briefing_file: briefingFile,
      discipline,
      provider,
      model,
      effort,
      adapter: claudeAdapter(repo, name)?.path,
    };
    const contract = fields.adapter ? undefined : capability.text;
    return {
      json: { outcome: 'delegate-in-host', ...fields, contract },
      text:
        outcomeText('delegate-in-host', fields) +
        (contract ? `\ncontract:\n${plain(contract).replace(/^(?=.)/gm, '  ')}` : ''),
    };
  }

  await admit(route, capability, context);
  const past = options.resume ? lastCall(repo, name, route) : undefined;
  if (options.resume && !past) say(`There is no earlier call of ${name} on ${route.model}, so this one starts fresh.`);
  return executed({
    ...context,
    capability,
    route,
    briefing,
    past,
    paths: capability.writes ? { allow: options.allow ?? ['**'], deny: PROTECTED } : undefined,
    signal: stopSignal(seconds),
    onActivity: ({ kind, text }) => say(`${name} ${kind} ${oneLine(text, 100)}`),
  });
}
