import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

/** A slim Linux image has no `ps`, and macOS no `/proc`. */
function processRows() {
  if (process.platform !== 'linux')
    return execFileSync('ps', ['-ww', '-A', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' }).split('\n');
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const [, state, parent] = /\) (\S) (\d+)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'));
      return `${pid} ${parent} ${state} ${readFileSync(`/proc/${pid}/cmdline`, 'utf8').replace(/[\0\n]/g, ' ')}`;
    } catch {
      return [];
    }
  });
}

function running() {
  return processRows().flatMap((row) => {
    const [, pid, parent, command] = /^ *(\d+) +(\d+) +[^Z ]\S* +(.*)/.exec(row) ?? [];
    return pid ? { pid: Number(pid), parent: Number(parent), command } : [];
  });
}

export function descendantsOf(pid, all = running()) {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

export function stillRunning(processes) {
  return running().filter(({ pid, command }) =>
    processes.some((known) => known.pid === pid && known.command === command),
  );
}
