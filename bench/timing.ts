import { spawnSync } from 'node:child_process';

export async function milliseconds(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** The median time of `work` over that of `node -e 0`, taken in turns so that both meet the same load. */
export async function timesBareNode(work, repeats = 15) {
  const bare = [];
  const ours = [];
  for (let turn = 0; turn < repeats; turn++) {
    bare.push(await milliseconds(() => spawnSync(process.execPath, ['-e', '0'], { env: {} })));
    ours.push(await milliseconds(work));
  }
  return median(ours) / median(bare);
}
