import { fileTool } from './disk.ts';

/** Undefined where the sandbox works on this machine; otherwise the cause, and what to do. */
export async function sandboxProblem(): Promise<string | undefined> {
  return fileTool('bwrap', ['--version']).then(
    () => undefined,
    () => 'The sandbox needs bubblewrap. Install it: sudo apt-get install bubblewrap socat ripgrep',
  );
}
