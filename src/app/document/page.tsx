import { hash } from 'node:crypto';
import { renderToString } from 'preact-render-to-string';
import { revealHidden } from '../../lib/hidden-characters.ts';
import { ArtifactView } from './artifact-view.tsx';
import { readAsset } from './assets.ts';
import type { Artifact } from './read.ts';

/** A page that needs no other file, and whose policy lets it load none and run nothing. */
export function artifactPage(artifact: Artifact, origin: string): string {
  const style = readAsset('page.css');
  const policy = `default-src 'none'; style-src 'sha256-${hash('sha256', style, 'base64')}'; base-uri 'none'`;
  return revealHidden(
    `<!doctype html>${renderToString(
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta http-equiv="Content-Security-Policy" content={policy} />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <title>{`${artifact.title} · ${origin}`}</title>
          <style dangerouslySetInnerHTML={{ __html: style }} />
        </head>
        <body>
          <main class="sheet">
            <ArtifactView artifact={artifact} level={1} origin={origin} />
          </main>
        </body>
      </html>,
    )}\n`,
  );
}
