import { listFiles, readFileAt } from '../workspace/changes.ts';
import type { Repo } from '../lib/repo.ts';

const SETTINGS =
  /^(package\.json|pyproject\.toml|setup\.cfg|(tox|pytest)\.ini|Makefile|\.coveragerc|\.(nyc|c8)rc[.\w]*|(jest|vitest|vite|nyc|c8)\.config\.\w+)$/;
const THRESHOLD =
  /^(?!\s*(?:#|\/\/)).*?(?:(?<![\w-])lines|--lines|coverage-lines|fail[-_]under(?:[-_]lines)?)["']?\s*[:= ]\s*(\d+(?:\.\d+)?)/m;

/** The share of lines, in percent, that the settings at the project's root require its tests to cover. */
export async function requiredCoverage(repo: Repo, commit: string): Promise<number | undefined> {
  const files = (await listFiles(repo, commit)).filter((path) => SETTINGS.test(path));
  const texts = await Promise.all(files.map((path) => readFileAt(repo, commit, path)));
  const thresholds = texts.map((text) => Number(THRESHOLD.exec(text ?? '')?.[1])).filter((value) => value <= 100);
  return thresholds.length > 0 ? Math.max(...thresholds) : undefined;
}
