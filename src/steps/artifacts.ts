import { fillDispositions, withCriteria } from '../artifacts/artifact.ts';
import type { Report } from '../artifacts/report.ts';
import { amendArtifact, artifactPath, keepVersion, writeArtifact } from '../engine/artifact-files.ts';
import type { StepContext } from '../engine/context.ts';
import type { Criterion } from '../engine/evidence.ts';
import type { Disposition } from '../engine/rows.ts';
import { readText } from '../lib/files.ts';
import { writeFile } from '../lib/write-file.ts';

type Texts = { texts: Record<string, string> };

export const artifactSteps = {
  /** Writes files into the run's folder. A version that is replaced is kept under a numbered name. */
  async artifacts({ texts }: Texts, { session: { repo, record } }: StepContext) {
    for (const [name, text] of Object.entries(texts)) writeArtifact(repo, record.id, name, text, true);
  },

  /** Writes files that belong to no one run, such as `_tech-debt.md`, keeping the text that each replaces. */
  async 'shared-artifacts'({ texts }: Texts, { session: { repo } }: StepContext) {
    for (const [name, text] of Object.entries(texts)) {
      const path = artifactPath(repo, '', name);
      const earlier = readText(path);
      if (earlier && earlier !== text) keepVersion(path, earlier);
      writeFile(path, text);
    }
  },

  async dispositions(
    { names, chosen }: { names: string[]; chosen: Record<string, Disposition> },
    { session }: StepContext,
  ) {
    for (const name of names)
      amendArtifact(session.repo, session.record.id, name, (text) => fillDispositions(text, chosen));
  },

  async criteria({ name, criteria }: { name: string; criteria: Criterion[] }, { session }: StepContext) {
    amendArtifact(session.repo, session.record.id, name, (text) => withCriteria(text, criteria));
  },

  /** Returns its input, so that the report is in the journal for the screens to read. */
  report: async ({ report }: { report: Report }): Promise<Report> => report,
};
