import { addAgentCommands } from './agents.ts';
import { addBatchCommands } from './batch.ts';
import { addCapabilityCommands } from './capability.ts';
import { addEditorCommands } from './editor.ts';
import { addProofCommands } from './proof.ts';
import { addRunCommands } from './runs.ts';
import { addSetupCommands } from './setup.ts';
import { addTeamsCommands } from './teams.ts';
import { addTrackCommands } from './track.ts';
import { addTrackerCommands } from './trackers.ts';
import { addWebCommands } from './web.ts';

/** In the order of the help text. */
export const COMMAND_GROUPS = [
  addRunCommands,
  addProofCommands,
  addTrackerCommands,
  addAgentCommands,
  addTeamsCommands,
  addTrackCommands,
  addCapabilityCommands,
  addBatchCommands,
  addWebCommands,
  addSetupCommands,
  addEditorCommands,
];
