import { join } from 'node:path';
import { readWorkFile } from '../../../artifacts/background.ts';
import { addPatterns, logFeature } from '../../../artifacts/lessons.ts';
import type { ReviewRow } from '../../../contracts/review.ts';
import { artifactPath } from '../../../engine/artifact-files.ts';
import type { StepContext } from '../../../engine/context.ts';
import { listDirectory } from '../../../lib/files.ts';
import { writeFile } from '../../../lib/write-file.ts';
import { sharedSteps } from '../../../steps/index.ts';
import { artifactDirectory } from '../../../workspace/run-checkout.ts';
import type { FlowHooks } from '../../shared/definition.ts';
import { standaloneResults } from '../results.ts';
import { hotspots, scanDependencies } from './dependency-scan.ts';

const LESSONS = '_lessons.md';
const MOST_CHARACTERS_OF_AN_ARTIFACT = 15_000;

const today = () => new Date().toISOString().slice(0, 10);

interface LessonsInput {
  feature?: { folder: string; date: string; lessons: string[] };
  patterns?: { pattern: string; features: string[] }[];
}

const steps = {
  /** The final artifacts of one piece of work, whichever tool wrote them. */
  async 'read-work'({ folder }: { folder: string }, { session: { repo } }: StepContext) {
    const inFolder = (name: string) =>
      listDirectory(join(artifactDirectory(repo, folder), name)).map((file) => join(name, file));
    const names = [...inFolder(''), ...inFolder('ledger')].filter(
      (name) => name.endsWith('.md') && !/-iter\d+\.md$|^07-/.test(name),
    );
    const artifacts = names.map((name): [string, string] => [
      name,
      (readWorkFile(repo, folder, name) ?? '').slice(0, MOST_CHARACTERS_OF_AN_ARTIFACT),
    ]);
    return { artifacts: Object.fromEntries(artifacts), date: today() };
  },

  async 'read-lessons'(_: object, { session: { repo } }: StepContext) {
    return {
      lessons: readWorkFile(repo, '', LESSONS) ?? '',
      decisions: listDirectory(artifactDirectory(repo, 'decisions')),
      date: today(),
    };
  },

  /** Adds to the lessons as they stand now, which a person may have edited. */
  async lessons({ feature, patterns = [] }: LessonsInput, { session: { repo } }: StepContext) {
    const before = readWorkFile(repo, '', LESSONS) ?? '';
    const logged = feature ? logFeature(before, feature.folder, feature.date, feature.lessons) : before;
    writeFile(artifactPath(repo, '', LESSONS), addPatterns(logged, patterns));
  },

  async 'scan-dependencies'({ commit }: { commit: string }, { session, signal }: StepContext) {
    return {
      ...(await scanDependencies(session.repo, signal)),
      hotspots: await hotspots(session.repo, commit),
      date: today(),
    };
  },
};

declare module '../../../engine/flow.ts' {
  interface CarriedByFlow {
    review: ReviewRow[];
  }
  interface Steps extends Readonly<typeof steps> {}
}
declare module '../../../contracts/results.ts' {
  interface Results extends Readonly<typeof standaloneResults> {}
}

export const hooks: FlowHooks = { handlers: { ...sharedSteps(standaloneResults), ...steps } };
