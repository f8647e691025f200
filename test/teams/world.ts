import { matcher } from '../../src/lib/writable-paths.ts';
import { simulate } from '../flows/world.ts';

/** The flows' in-memory world, with the steps that only teams take. Adds `calls`, every agent's input in order. */
export async function simulateTeam(hooks, input = {}, options = {}) {
  const disk = {};
  const counts = new Map();
  function command({ command, commit, outside }) {
    counts.set(command, (counts.get(command) ?? -1) + 1);
    const { passed = true, ...more } = hooks.command?.(command, counts.get(command), { commit, outside }) ?? {};
    return { name: 'test', command, passed, failing: [], commit, tree: `tree-of-${commit}`, sandboxed: true, ...more };
  }
  const handlers = {
    artifacts: ({ texts }) => void Object.assign(disk, texts),
    handoff: ({ names }) => names.map((name) => disk[name] ?? ''),
    files: ({ globs }) => (hooks.files ?? []).filter(matcher(globs)),
    'done-files': () => hooks.doneFiles ?? [],
    command,
  };
  const recorded = (step) => hooks.recorded?.(step) ?? handlers[step.kind]?.(step.input);
  const run = await simulate({ ...hooks, recorded }, input, options);
  return { ...run, calls: run.steps.filter(({ kind }) => kind === 'agent').map((step) => step.input) };
}

export const briefText = ({ brief }) => JSON.stringify(brief);
