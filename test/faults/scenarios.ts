import { WHOLE_PIPELINE } from '../support/pipeline.ts';
import { createScriptedProject, REQUEST } from '../support/run.ts';

/** One run of each flow. No script depends on how often it was called, so a repeated call does the same work. */
export const SCENARIOS = {
  feature: {
    create: () => createScriptedProject(WHOLE_PIPELINE),
    command: ['run', `${REQUEST}\n\n## KAIROS Pipeline\nSize: M\nAdd: security-reviewer`],
  },
};
