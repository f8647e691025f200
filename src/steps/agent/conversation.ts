// An agent's conversation outlasts its call, so that the next call can continue it from the provider's cache.
// It only saves money: every call can also start from its full brief.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Contract } from '../../contracts/contract.ts';
import type { StepContext } from '../../engine/context.ts';
import { conversationsDirectory } from '../../engine/layout.ts';
import { listDirectory, readText } from '../../lib/files.ts';
import { writeFile } from '../../lib/write-file.ts';
import type { AgentInput } from './types.ts';

/** Providers cache a prompt for five minutes. After that, a full brief is cheaper than sending the history again. */
const WARM_MS = 285_000;
/** A longer conversation would soon be compacted by its host. */
const MOST_CONTEXT_TOKENS = 150_000;
/** Every request pays to read the whole history, so past this size a new role is cheaper with only its own brief. */
const MOST_TOKENS_FOR_NEW_ROLE = 40_000;

const State = z.object({
  name: z.string(),
  /** The provider, the model and the tools. A call that differs in any of them can't continue it. */
  setup: z.string(),
  /** The step that last got a reply in it, and which flow and rewind of the run that step belonged to. */
  step: z.string(),
  flowStartedAt: z.string(),
  rewinds: z.number(),
  system: z.tuple([z.string(), z.string()]).optional(),
  /** The roles whose latest call it holds. */
  roles: z.array(z.string()),
  /** The keys and titles of the parts of briefs that it holds. */
  given: z.array(z.string()),
  /** The text that it last had of each section that is kept up to date line by line, by title. */
  lists: z.record(z.string(), z.string()),
  sawSecurityFinding: z.boolean(),
  /** The files that it has read, written or been handed. */
  seen: z.array(z.string()),
  /** The code as it last knew it. */
  commit: z.string(),
  /** The files that the engine rewrote or restored after its last call. */
  rewritten: z.array(z.string()),
  contextTokens: z.number(),
  /** The files that adding packages changed in its last step. */
  installed: z.array(z.string()),
});

export interface Conversation {
  readonly folder: string;
  readonly state: z.infer<typeof State>;
  /** `follows` a finished call, `resumes` an interrupted one, or `starts`. */
  readonly use: 'starts' | 'follows' | 'resumes';
  save(): void;
  /** Records the commit that holds the agent's work, and the files that are no longer as the agent left them. */
  knows(commit: string, rewritten: string[]): void;
  discard(): void;
  release(): void;
}

type Held = Pick<Conversation['state'], 'roles' | 'given' | 'lists' | 'seen' | 'sawSecurityFinding'>;

export const nothingHeld = (): Held => ({ roles: [], given: [], lists: {}, seen: [], sawSecurityFinding: false });

const inUse = new Set<string>();

/** Calls with the same name continue one conversation. */
function nameOf({ role, paths, worktree = 'main' }: AgentInput, { conversation }: Contract, step: string): string {
  if (conversation === 'none') return step;
  if (!conversation && !paths) return `${role} for ${step.replace(/[^/]*$/, '')}`;
  return `${!conversation || conversation === 'own' ? role : conversation} in ${worktree}`;
}

function storedIn(directory: string) {
  return listDirectory(directory).flatMap((id) => {
    const folder = join(directory, id);
    const file = join(folder, 'state.json');
    try {
      return { folder, state: State.parse(JSON.parse(readText(file) ?? '')), usedAt: statSync(file).mtimeMs };
    } catch {
      // It never got a reply, or a crash damaged it.
      return [];
    }
  });
}

export interface Wanted {
  input: AgentInput;
  contract: Contract;
  setup: string;
  /** False where an interrupted writer's files are gone, so that its history no longer tells the truth. */
  mayResume: boolean;
}

/** The conversation that this step was interrupted in, or a warm one of the same name, or else a new one. */
export function openConversation({ session: { repo, record }, step }: StepContext, wanted: Wanted): Conversation {
  const { input, setup } = wanted;
  const name = nameOf(input, wanted.contract, step);
  const now = { step, flowStartedAt: record.flow.at, rewinds: record.rewinds };
  const directory = conversationsDirectory(repo, record.id);
  const stored = storedIn(directory)
    .filter(({ state }) => state.name === name && state.rewinds === now.rewinds)
    .toSorted((a, b) => b.usedAt - a.usedAt);

  const interrupted = stored.find(({ state }) => state.step === step && state.flowStartedAt === now.flowStartedAt);
  const warm = stored.filter(
    ({ folder, state, usedAt }) =>
      state.setup === setup && Date.now() - usedAt < WARM_MS && !inUse.has(folder) && !record.begun.has(state.step),
  );
  const own = warm.find(({ state }) => state.roles.includes(input.role));
  // A role that was not told of a security finding could repeat it in what it publishes.
  const finished = own ?? warm.slice(0, 1).find(({ state }) => !state.sawSecurityFinding);
  const fits = finished && finished.state.contextTokens < (own ? MOST_CONTEXT_TOKENS : MOST_TOKENS_FOR_NEW_ROLE);
  const candidate = interrupted ? wanted.mayResume && interrupted : fits && finished;
  const earlier = candidate && candidate.state.setup === setup ? candidate : undefined;

  const folder = earlier?.folder ?? join(directory, randomUUID());
  const blank = { ...nothingHeld(), name, setup, rewritten: [], commit: input.commit, contextTokens: 0 };
  const installed = (wanted.mayResume && interrupted?.state.installed) || [];
  const state = { ...(earlier?.state ?? blank), ...now, installed };
  const later = stored.slice(0, earlier ? stored.indexOf(earlier) : 0);
  state.roles = state.roles.filter((role) => !later.some((other) => other.state.roles.includes(role)));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  inUse.add(folder);
  function save(): void {
    if (existsSync(folder)) writeFile(join(folder, 'state.json'), JSON.stringify(state), { durable: false });
  }
  return {
    folder,
    state,
    use: !earlier ? 'starts' : interrupted ? 'resumes' : 'follows',
    save,
    knows(commit, rewritten) {
      Object.assign(state, { commit, rewritten });
      save();
    },
    // The folder stays until `clean`, since it may name a session that the host keeps elsewhere.
    discard: () => rmSync(join(folder, 'state.json'), { force: true }),
    release: () => void inUse.delete(folder),
  };
}
