import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

rmSync('dist', { recursive: true, force: true });

// `dependencies` ship native code or may not be redistributed. Everything else is bundled, for start-up time.
const command = build({
  entryPoints: { kairos: 'src/cli/main.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  minifySyntax: true,
  minifyWhitespace: true,
  metafile: true,
  external: Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }),
  // The bundled CommonJS packages expect `require` and `__filename`.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  define: { __filename: 'import.meta.filename' },
  logLevel: 'warning',
});

// Claude Code starts this for each tool call, and one CommonJS file loads the fastest.
const hook = build({
  entryPoints: ['src/editor/hook/main.ts'],
  outfile: 'dist/hook.cjs',
  bundle: true,
  platform: 'node',
  metafile: true,
  define: { 'import.meta.dirname': '__dirname' },
  logLevel: 'warning',
});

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

// The flows and the engine's replay once more, for Temporal's sandbox, which has nothing of Node.
const standIns = './src/temporal/workflows/node.ts';
const workflows = build({
  entryPoints: { workflows: 'src/temporal/workflows/index.ts' },
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  target: 'node20',
  external: ['@temporalio/workflow'],
  alias: { 'node:crypto': standIns },
  inject: [standIns],
  metafile: true,
  logLevel: 'warning',
});

const inputs = (await Promise.all([command, hook, browser, workflows])).flatMap(({ metafile }) =>
  Object.keys(metafile.inputs),
);
for (const program of Object.values(manifest.bin)) chmodSync(program, 0o755);

const bundledPackages = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
const notices = [...bundledPackages].flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `# ${folder.split('node_modules/').at(-1)}\n\n${readFileSync(join(folder, name), 'utf8')}`),
);
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join('\n\n'));
