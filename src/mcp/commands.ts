import { askAbout, findRunToAsk } from '../app/ask.ts';
import { startBrain } from '../app/brain.ts';
import { type Move, moveRun } from '../app/drive.ts';
import { mergeRuns } from '../app/merge.ts';
import { budgetOf, readRequest } from '../app/options.ts';
import { postRun } from '../app/post.ts';
import { sendPullRequest } from '../app/pull.ts';
import { reviewChange } from '../app/review.ts';
import { reviseRun } from '../app/revise.ts';
import { type ProjectJob, startProjectJob, startRun } from '../app/start.ts';
import { findRunTo, sendBack, stopRun, tellRun } from '../app/steer.ts';
import { HAS_RESULT, openSyncedStore } from '../app/store.ts';
import type { Output } from '../app/text/output.ts';
import { describeRun, runOutput } from '../app/text/run.ts';
import { continueTrack, designSpec, startTrack } from '../app/track.ts';
import type { CommandName, CoreRole } from '../editor/names.ts';
import { PIPELINE_HEADING } from '../flows/feature/rules/pipeline-section.ts';
import type { Phase } from '../flows/track/track.ts';
import { UsageError } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';
import { plain } from '../lib/style.ts';
import { loadSettings } from '../settings/settings.ts';
import { askForFindings, askYes, requireYes } from './forms.ts';
import type { JobContext } from './held-run.ts';
import { type OptionKinds, type OptionsOf, splitOptions } from './typed-options.ts';

export interface CommandContext extends JobContext {
  repo: Repo;
}

/** Does what a person typed after a command. It returns a move for the editor to follow, or the text to report. */
export type Command = (typed: string, context: CommandContext) => Promise<Move | string>;

const STARTING = { base: 'value', budget: 'value', unattended: 'flag' } as const;
const REQUEST = { ...STARTING, file: 'value', attach: 'list' } as const;
const RUN = { run: 'value' } as const;

/** The editor's model passes the text on and could have added to it, so these options need the person's own yes. */
async function confirmOptions(
  options: Partial<Record<'unattended' | 'post' | 'budget' | 'file' | 'attach' | 'adr', unknown>>,
  context: CommandContext,
): Promise<void> {
  const { unattended, post, budget } = options;
  const files = [options.file ?? [], options.attach ?? [], options.adr ?? []].flat().map(String).join(', ');
  const raisesCap =
    (budgetOf({ budget: budget as string | undefined }) ?? 0) > loadSettings(context.repo).get('budget');
  const asked = [
    unattended && 'pass the gates that hold nothing to decide',
    post && 'post on the tracker',
    files && `send ${files} to its agents`,
    raisesCap && `spend up to ${String(budget)} dollars`,
  ].filter(Boolean);
  if (asked.length > 0) await requireYes(context.ask, `Let this run ${asked.join(', and ')}?`);
}

function command<Kinds extends OptionKinds>(
  kinds: Kinds,
  act: (text: string, options: OptionsOf<Kinds>, context: CommandContext) => Promise<Move | string>,
): Command {
  return async (typed, context) => {
    const { text, options } = splitOptions(typed, kinds);
    await confirmOptions(options, context);
    // In a terminal "-" means the standard input, which here carries the editor's messages.
    if (options.file === '-') throw new UsageError('--file needs a path.');
    const move = await act(text, options, context);
    const { unattended } = options as { unattended?: boolean };
    return typeof move === 'string' ? move : (driving) => move({ ...driving, unattended });
  };
}

const onRequest = (flow?: 'impact' | 'triage', suffix = '') =>
  command({ ...REQUEST, areas: 'value', issue: 'flag', post: 'flag' }, async (text, options, { repo }) =>
    moveRun(repo, await startRun(repo, { ...(await readRequest(options, [text && text + suffix])), flow })),
  );

const onProject = (job: ProjectJob) =>
  command(STARTING, async (text, options, { repo }) => {
    const name = /\b[\w-]+_[\w-]+/.exec(text)?.[0] ?? (/^\S+$/.test(text) ? text : undefined);
    return moveRun(repo, await startProjectJob(repo, job, await readRequest(options, []), name));
  });

const onTrack = (act: (repo: Repo, track: Parameters<typeof designSpec>[1] & { track?: string }) => Promise<Move>) =>
  command(
    { ...REQUEST, adr: 'value', dry: 'flag', changes: 'value', track: 'value' },
    async (text, options, { repo }) => {
      const { adr, dry, changes: advice, track } = options;
      return act(repo, { ...(await readRequest(options, [text])), adr, dry, advice, track });
    },
  );

/** The text is a track's name, then what the person wants done differently. */
const trackPhase = (only?: Phase) =>
  onTrack((repo, track) => {
    const [, name, advice] = /^(\S+)\s*(.*)/s.exec(track.request.trim()) ?? [];
    return continueTrack(repo, name, { ...track, only, advice: advice || track.advice });
  });

const textOf = ({ text = '' }: Output) => plain(text);
const following =
  ({ driving }: CommandContext) =>
  async (move: Move) =>
    runOutput(await move(driving));

export const COMMANDS: Record<CommandName, Command> = {
  run: onRequest(),
  impact: onRequest('impact'),
  triage: onRequest('triage'),
  context: onProject('context'),
  retro: onProject('retro'),
  improve: onProject('improve'),
  audit: onProject('audit'),
  brain: command(
    { ...REQUEST, done: 'value', maxRounds: 'value', brainModel: 'value', advisor: 'value' },
    async (text, options, { repo }) =>
      moveRun(repo, await startBrain(repo, await readRequest(options, [text]), options)),
  ),

  resume: command({ ...RUN, unattended: 'flag' }, async (name, { run }, { repo }) =>
    moveRun(repo, (await findRunTo('resume', repo, run ?? (name || undefined))).id),
  ),
  revise: command({ ...RUN, attach: 'list', local: 'flag', unattended: 'flag' }, (text, options, { repo }) =>
    reviseRun(repo, text.split(' '), options),
  ),
  ask: command(RUN, async (question, { run }, { repo, driving }) => {
    const { answer } = await askAbout(repo, (await findRunToAsk(repo, run)).id, question, driving);
    return plain(answer);
  }),
  tell: command(RUN, async (text, { run }, { repo }) => tellRun(repo, await findRunTo('tell', repo, run), text)),
  back: command({ ...RUN, unattended: 'flag' }, async (phase, { run }, { repo }) =>
    sendBack(repo, (await findRunTo('back', repo, run)).id, phase),
  ),
  stop: command(RUN, async (name, { run }, { repo }) =>
    describeRun(await stopRun(repo, await findRunTo('stop', repo, run ?? (name || undefined)))),
  ),

  merge: command({}, async (names, _, { repo, ask }) => {
    const confirm = (question: string) => requireYes(ask, question);
    return textOf(await mergeRuns(repo, names.split(/\s+/).filter(Boolean), { confirm }));
  }),
  pr: command({ base: 'value', update: 'flag', anyway: 'flag' }, async (name, options, context) => {
    const { repo, ask } = context;
    const { id, branch } = await openSyncedStore(repo).find(name || undefined, HAS_RESULT);
    const warning = options.anyway ? ', although a commit may hold a secret or a security finding' : '';
    await requireYes(ask, `Push ${branch}, and open or update its pull request${warning}?`);
    const confirm = (question: string) => askYes(ask, question);
    return textOf(await sendPullRequest(repo, id, { ...options, confirm, follow: following(context) }));
  }),
  review: command({ base: 'value', budget: 'value', post: 'value' }, async (branch, options, context) => {
    const { repo, ask } = context;
    let report = '';
    const pickFindings = ask && ((text: string) => askForFindings(ask, (report = `${plain(text)}\n`)));
    const output = await reviewChange(repo, branch || 'HEAD', { ...options, follow: following(context), pickFindings });
    return report + textOf(output);
  }),
  post: command({ cancel: 'flag', pipeline: 'flag', findings: 'value' }, async (name, options, { repo, ask }) => {
    const what = options.findings
      ? `the findings ${options.findings}`
      : options.pipeline
        ? 'your corrections'
        : 'the approved artifacts';
    if (!options.cancel) await requireYes(ask, `Post ${what}${name && ` of ${name}`} on the tracker?`);
    return textOf(await postRun(repo, name || undefined, options));
  }),

  'track:start': onTrack(async (repo, track) => moveRun(repo, await startTrack(repo, track))),
  'track:spec-design': onTrack(designSpec),
  'track:diagnose': onTrack((repo, track) => continueTrack(repo, track.track, { ...track, finding: track.request })),
  'track:continue': trackPhase(),
  'track:type-design': trackPhase('types'),
  'track:impl-plan': trackPhase('plan'),
  'track:implement': trackPhase('implementation'),
  'track:review': trackPhase('review'),
  'track:dry': trackPhase('dry'),
};

const OWN_FLOWS: Partial<Record<CoreRole, CommandName>> = {
  'context-extractor': 'context',
  'impact-assessment': 'impact',
  'bug-triage': 'triage',
  retrospective: 'retro',
  'improvement-advisor': 'improve',
  'dependency-audit': 'audit',
};

/** A role with no flow of its own gets a pipeline in which it is the only agent. */
export function commandOfRole(role: CoreRole): Command {
  const own = OWN_FLOWS[role];
  return own ? COMMANDS[own] : onRequest(undefined, `\n\n## ${PIPELINE_HEADING}\n\n- [x] ${role}`);
}
