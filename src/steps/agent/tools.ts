import * as z from 'zod';
import { messageOf } from '../../lib/errors.ts';
import type { AgentTool } from '../../engine/host.ts';
import type { CommandResult, Worktree } from '../../workspace/types.ts';

function describe({ exitCode, timedOut, output, need }: CommandResult): string {
  const ending = timedOut ? 'The command ran past its time limit and was killed.' : `Exit code ${exitCode}.`;
  const advice =
    need && `The sandbox kept something from it: ${need.why} Only the person can set "${need.setting}: ${need.value}".`;
  return [output, ending, advice].filter(Boolean).join('\n');
}

export const NO_COMMANDS = 'In this task you may not run commands or add packages.';

export function runTool(worktree: Worktree, signal: AbortSignal): AgentTool {
  return {
    name: 'run',
    description:
      'Runs a shell command at the project root, in a sandbox with no network. Git is read-only. Output past 12 KB loses its middle.',
    input: z.object({ command: z.string() }),
    async call({ command }, onFailure) {
      const result = await worktree.run(String(command), { signal });
      if (result.exitCode !== 0) onFailure?.();
      return describe(result);
    },
  };
}

const packagesInput = z.object({
  packages: z.array(z.string()),
  dev: z.boolean().optional(),
  directory: z.string().optional(),
});

/** `left-pad@1.3.0` and `requests>=2` by name alone. An alias or a URL keeps its whole text, and so needs its own yes. */
const packageName = (spec: string) => spec.replace(/(?<=\w)(@|[=<>~!]=?)[\w.^~<>=*, -]*$/, '').toLowerCase();

export interface Packages {
  approved: string[];
  /** The files that adding packages has changed. */
  changedFiles: Set<string>;
  onChange(): void;
}

/** Installs what a person has approved. */
export function packagesTool(worktree: Worktree, allowed: Packages | undefined, signal: AbortSignal): AgentTool {
  const approved = allowed?.approved ?? [];
  const isApproved = (spec: string) =>
    approved.includes(spec) || approved.includes(packageName(spec)) || approved.map(packageName).includes(spec);
  return {
    name: 'add_packages',
    description: "Installs approved dependencies with the project's package manager.",
    input: packagesInput,
    async call(input) {
      const { packages, ...options } = packagesInput.parse(input);
      const refused = packages.filter((spec) => !isApproved(spec));
      if (refused.length > 0) {
        return `Not approved: ${refused.join(', ')}. Do without, or answer as blocked and list them under packages.`;
      }
      const before = await worktree.changedPaths();
      try {
        return describe(await worktree.addPackages(packages, { ...options, signal }));
      } catch (error) {
        return messageOf(error);
      } finally {
        for (const path of await worktree.changedPaths()) if (!before.includes(path)) allowed?.changedFiles.add(path);
        allowed?.onChange();
      }
    },
  };
}
