import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { needApt } from '../support/programs.ts';
import { cleanEnv, scratch } from '../support/project.ts';

/** Debian's Chromium, with no profile of this machine's. */
export function launchChromium() {
  needApt('which chromium', 'chromium');
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, env: cleanEnv(scratch()) });
}

const LOOKS = [
  { colorScheme: 'dark', width: 360 },
  { colorScheme: 'light', width: 1280 },
];

/** What axe finds on a page, light and wide, then dark and narrow, and whether the page spills sideways. */
export async function faultsOf(page) {
  const faults = [];
  await page.evaluate(axe.source);
  for (const { colorScheme, width } of LOOKS) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = await page.evaluate('axe.run({ preload: false })');
    for (const { id, nodes } of violations) faults.push(...nodes.map(({ html }) => `${colorScheme}, ${id}: ${html}`));
    if ((await page.evaluate('document.documentElement.scrollWidth')) > width) faults.push(`wider than ${width}px`);
  }
  return faults;
}

export async function tabTo(page, target) {
  await target.waitFor();
  for (let presses = 0; presses < 80; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press('Tab');
  }
  throw new Error(`Tab never reaches ${target}.`);
}

/** A server on loopback: `{ origin, server }`. It does not keep the test alive. */
export async function serve(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1').unref();
  await once(server, 'listening');
  return { origin: `http://127.0.0.1:${server.address().port}`, server };
}

/** A proxy to the dashboard alone, as a cable that a test can pull. `cut` takes the paths that are to fail. */
export async function cableTo(url) {
  let failing;
  const { origin, server } = await serve((incoming, outgoing) => {
    if (!incoming.url.startsWith(url) || failing?.test(incoming.url)) return outgoing.destroy();
    const onward = request(incoming.url, { method: incoming.method, headers: incoming.headers }, (response) =>
      response.pipe(outgoing.writeHead(response.statusCode, response.headers)),
    );
    incoming.pipe(onward).on('error', () => outgoing.destroy());
    outgoing.on('close', () => onward.destroy());
  });
  return {
    proxy: { server: origin, bypass: '<-loopback>' },
    cut(paths = /./) {
      failing = paths;
      server.closeAllConnections();
    },
    mend: () => void (failing = undefined),
  };
}
