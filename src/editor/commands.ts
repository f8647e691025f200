import { editorText } from './agents.ts';
import type { EditorCommand } from './formats/types.ts';
import type { CommandName } from './names.ts';

const starts = (name: string, command: CommandName, description: string, argumentHint: string): EditorCommand => ({
  name,
  description,
  argumentHint,
  tools: ['start', 'next'],
  relays: true,
  prompt: (typed) =>
    `${editorText('relay')}\n\nThis time, give \`start\` the command \`${command}\` and as its text: ${typed}`,
});

const shows = (what: string, description: string, argumentHint: string): EditorCommand => ({
  name: `kairos:${what}`,
  description,
  argumentHint,
  tools: ['show'],
  relays: false,
  prompt: (typed) =>
    `Call the Kairos tool \`show\` for \`${what}\`, and give the person its reply unchanged, unless it says that they are shown it. Its \`name\`, if there is one, is: ${typed}`,
});

const RUN_COMMANDS: [CommandName, description: string, argumentHint: string][] = [
  ['revise', 'Reopens a finished Kairos run, and changes it.', '[run] <text>'],
  ['ask', 'Has a read-only agent answer a question about a Kairos run.', '<question>'],
  ['tell', 'Corrects the Kairos agent that is working now.', '<text>'],
  ['back', 'Does a phase of a Kairos run again.', '<phase>'],
  ['stop', 'Stops a Kairos run, and keeps what it has done.', '[run]'],
  ['merge', 'Merges a finished Kairos run into your branch.', '[run]'],
  ['pr', 'Opens or updates the pull request of a finished Kairos run.', '[run]'],
  ['review', 'Proves and reviews a branch or a pull request.', '[branch or #number]'],
  ['post', "Posts a Kairos run's artifacts or findings on the tracker.", '<run>'],
  ['impact', 'Sizes a request, without starting on it.', '<request>'],
  ['triage', 'Reproduces a bug and finds its cause.', '<bug>'],
  ['context', "Surveys the project's stack and conventions.", '[options]'],
  ['retro', 'Draws lessons from a finished Kairos run.', '[run]'],
  ['improve', 'Turns recurring lessons into proposals.', '[options]'],
  ['audit', "Makes a backlog from the package manager's audit.", '[options]'],
];

const TRACK_COMMANDS: [CommandName, description: string, argumentHint: string][] = [
  ['track:start', 'Builds a request so that every line traces to a decision.', '<request>'],
  ['track:spec-design', "Writes a new track's ADR and spec, or revises a track's spec.", '<request or track>'],
  ['track:type-design', "Declares the types that a track's spec needs.", '[track] [changes]'],
  ['track:impl-plan', "Splits a track's work into tasks and batches.", '[track] [changes]'],
  ['track:implement', "Builds a track's open tasks.", '[track] [changes]'],
  ['track:review', 'Reviews each scope of a track, then its whole branch.', '[track]'],
  ['track:dry', 'Removes the duplication that a track added.', '[track]'],
  ['track:diagnose', 'Finds the phase that owns a finding, and redoes it.', '<finding>'],
  ['track:continue', 'Does all that a track still lacks.', '[track]'],
];

/** The slash commands. Only a person can start them. */
export const editorCommands = (): EditorCommand[] => [
  starts('kairos:run', 'run', 'Takes a request or an issue through the Kairos pipeline.', '<request>'),
  starts('kairos:resume', 'resume', 'Goes on with a Kairos run.', '[run]'),
  ...RUN_COMMANDS.map(([name, description, hint]) => starts(`kairos:${name}`, name, description, hint)),
  shows('diff', "Shows a Kairos run's change.", '[run] [path]'),
  shows('read', 'Shows one Kairos artifact as text.', '[file]'),
  starts('brain', 'brain', 'Splits a big job across a team, until a command passes.', '<job> DONE: <command>'),
  shows('view', 'Opens one Kairos artifact as a page.', '[file]'),
  shows('status', 'Shows where Kairos runs stand.', '[run]'),
  shows('usage', 'Shows what Kairos runs used, by role and by model.', '[run]'),
  ...TRACK_COMMANDS.map(([name, description, hint]) => starts(name, name, description, hint)),
  { ...shows('track', "Shows the signals of a track's chain.", '[track]'), name: 'track:status' },
  {
    name: 'kairos:setup',
    description: "Chooses each Kairos role's model.",
    tools: ['setup'],
    relays: false,
    prompt: () => 'Call the Kairos tool `setup`, which asks the person itself, and give them its reply.',
  },
];
