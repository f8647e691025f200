import { join } from 'node:path';
import { listDirectory } from '../../src/lib/files.ts';
import { WHOLE_PIPELINE } from '../support/pipeline.ts';
import { needApt } from '../support/programs.ts';
import { createScriptedProject, REQUEST, SAMPLE } from '../support/run.ts';
import { filesJob } from '../teams/job.ts';
import { smoothTrack, REQUEST as TRACK_REQUEST, PYTHON } from '../track/samples.ts';

needApt('which python3', 'python3');

const job = filesJob(['a', 'b', 'c']);

/** A track records its base, so two runs give one tree only if they start from the same commit. */
const SAME_DAY = { GIT_AUTHOR_DATE: '2027-01-01T00:00:00Z', GIT_COMMITTER_DATE: '2027-01-01T00:00:00Z' };

function scenario(tasks, files, command) {
  return { command, create: (options = {}) => createScriptedProject(tasks, files, { env: SAME_DAY, ...options }) };
}

/** One run of each flow. No script depends on how often it was called, so a repeated call does the same work. */
export const SCENARIOS = {
  feature: scenario(WHOLE_PIPELINE, SAMPLE, [
    'run',
    `${REQUEST}\n\n## KAIROS Pipeline\nSize: M\nAdd: security-reviewer`,
  ]),
  brain: scenario(job.tasks, job.files, job.command),
  track: scenario(smoothTrack(PYTHON), PYTHON.files, ['track', TRACK_REQUEST]),
};

/** Options that make the engine meet a fault at a journal write: `before:3`, `torn:3`, `after:3` or `full:3`. See the saboteur. */
export const sabotaged = (fault) => ({
  env: { NODE_OPTIONS: `--require "${join(import.meta.dirname, 'saboteur.cjs')}"`, FAULT: fault },
});

export const runsFolder = (project) => join(project.repo.gitDirectory, 'kairos/runs');

/** Runs commands so that the fault strikes at a line of the whole journal, whichever of them writes it. */
export const atWrite = (project, kind, write) => (args) => {
  const [id] = listDirectory(runsFolder(project));
  return project.start(args, sabotaged(`${kind}:${write - (id ? project.journal(id).length - 2 : 0)}`)).finished;
};

const MOST_ANSWERS = 20;

/** Starts the run and approves each gate, until a command ends otherwise than by waiting. */
export async function runUntilStruck(project, command, run = (args) => project.start(args).finished) {
  let ended = await run(command[0] === 'resume' ? command : [...command, '--unattended']);
  for (let answers = 0; ended.code === 3 && answers < MOST_ANSWERS; answers++) ended = await run(['approve']);
  return ended;
}

/**
 * Resumes the project's run, or starts it if a crash came first, and gives it as it ends. `start` runs each command, and
 * says with `isStruck` that a fault ended it. `watch` resumes its runs itself.
 */
export async function takeToTheEnd(project, command, start?) {
  for (;;) {
    const resumes = command[0] !== 'watch' && listDirectory(runsFolder(project)).some((name) => name[0] !== '.');
    const { stderr, isStruck } = await runUntilStruck(project, resumes ? ['resume'] : command, start);
    if (!isStruck) return { ...(await project.json('status')).runs[0], stderr };
  }
}
