import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { cleanEnv, scratch } from '../support/project.ts';
import { needApt } from '../support/programs.ts';

/** Debian's Chromium, with no profile of this machine's. */
export function launchChromium() {
  needApt('which chromium', 'chromium');
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, env: cleanEnv(scratch()) });
}
