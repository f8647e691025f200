import type { Repo } from '../workspace/repo.ts';

export async function editorProblems(_repo: Repo): Promise<string[]> {
  return [];
}
