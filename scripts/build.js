import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { noticesOf } from './notices.js';
import { buildPrograms } from './programs.js';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

rmSync('dist', { recursive: true, force: true });

const browser = build({
  entryPoints: [
    'src/web/client/main.tsx',
    'src/web/client/index.html',
    'src/web/client/icon.svg',
    'src/web/styles/app.css',
    'src/web/styles/page.css',
  ],
  entryNames: '[name]',
  outdir: 'dist/web',
  bundle: true,
  format: 'esm',
  loader: { '.html': 'copy', '.svg': 'copy' },
  minify: true,
  metafile: true,
  logLevel: 'warning',
});

/** A flow's steps run on the worker, outside the sandbox. */
function withoutSteps(plugin) {
  plugin.onResolve({ filter: /^\.\/steps\/index\.ts$/ }, ({ path }) => ({ path, namespace: 'empty' }));
  plugin.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: '' }));
}

// The flows and the engine's replay once more, for Temporal's sandbox, which has nothing of Node.
const standIns = './src/fleet/workflows/node.ts';
const workflows = build({
  entryPoints: ['src/fleet/workflows/index.ts'],
  outfile: 'dist/workflows.mjs',
  bundle: true,
  format: 'esm',
  target: 'node20',
  external: ['@temporalio/workflow'],
  alias: { 'node:crypto': standIns },
  inject: [standIns],
  plugins: [{ name: 'without-steps', setup: withoutSteps }],
  metafile: true,
  logLevel: 'warning',
});

// Claude Code loads this file itself, and checks its source.
const mod = build({
  entryPoints: ['src/editor/mod/main.ts'],
  outfile: 'dist/mod.js',
  bundle: true,
  format: 'esm',
  metafile: true,
  logLevel: 'warning',
});

const results = (await Promise.all([buildPrograms(manifest), browser, workflows, mod])).flat();
const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
for (const program of Object.values(manifest.bin)) chmodSync(program, 0o755);

const bundledPackages = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
const notices = [...bundledPackages].flatMap(noticesOf);
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join('\n\n'));
