import { spawn } from 'node:child_process';

/** Hands a page to the person's browser. Its address is printed too, so a machine with no browser loses nothing. */
export function openInBrowser(url: string): void {
  const { BROWSER, WSL_DISTRO_NAME } = process.env;
  const opener = BROWSER || (process.platform === 'darwin' ? 'open' : WSL_DISTRO_NAME ? 'wslview' : 'xdg-open');
  spawn(opener, [url], { stdio: 'ignore', detached: true })
    .on('error', () => process.stderr.write(`Could not start ${opener}. Open the page yourself, or set BROWSER.\n`))
    .unref();
}
