import { refuseAgents } from '../../engine/answer.ts';
import { UsageError } from '../../lib/errors.ts';
import { startDashboard } from '../../web/server/server.ts';
import { findRepo } from '../../workspace/repo.ts';
import { untilInterrupted } from '../show.ts';
import { openInBrowser } from '../../lib/browser.ts';
import type { CommonOptions } from '../command.ts';
import type { Output } from '../../app/text/output.ts';

interface UiOptions extends CommonOptions {
  port?: string;
  open: boolean;
}

/** Ends once the dashboard listens, so that its address is printed. The server keeps the process alive. */
export async function ui({ port = '0', open, json }: UiOptions): Promise<Output> {
  refuseAgents();
  if (!/^\d+$/.test(port) || Number(port) > 65535)
    throw new UsageError(`--port: "${port}" is not a number from 0 to 65535.`);
  const repo = await findRepo();
  return new Promise((resolve, reject) => {
    untilInterrupted(async ({ signal }) => {
      const { url, launchUrl, closed } = await startDashboard(repo, Number(port), signal);
      if (open && !json) openInBrowser(launchUrl);
      const text = `The dashboard is at ${url}\nCtrl-C closes it, and pauses the runs that it drives.`;
      resolve({ json: { url }, text });
      await closed;
    }).catch(reject);
  });
}
