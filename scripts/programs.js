import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { compileFunction } from 'node:vm';
import { build } from 'esbuild';

/** Commands that people and shell prompts call all day, and that need little. */
const BUILT_IN = ['src/app/status.ts'];

/** What other quick commands need, which is too much to be built in. Each is a bundle of its own. */
const APART = [
  'src/app/track-status.ts',
  'src/flows/track/steps/read.ts',
  'src/app/usage.ts',
  'src/cli/actions/log.ts',
  'src/engine/journal.ts',
];

const nameOf = (source) => source.replace(/^src\/|\.ts$/g, '').replaceAll('/', '-');

/** Saves V8's compiled code beside a bundle, for `launcher.cjs`. */
function saveCompiled(file) {
  const parameters = ['module', 'exports', 'require', '__filename', '__dirname'];
  const { cachedData } = compileFunction(readFileSync(file, 'utf8'), parameters, {
    filename: file,
    produceCachedData: true,
  });
  writeFileSync(`${file}.cache`, cachedData);
}

/**
 * Node starts one CommonJS file much sooner than a graph of modules. So the command line is a small bundle, and what it
 * loads with `import()` is in a large one, `rest`, whose modules are each set up only when they are first imported.
 */
export async function buildPrograms({ bin, dependencies, peerDependencies }) {
  const common = {
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    mainFields: ['module', 'main'],
    minifySyntax: true,
    minifyWhitespace: true,
    sourcemap: true,
    sourcesContent: false,
    metafile: true,
    define: { 'import.meta.dirname': '__dirname', 'import.meta.url': '__filename' },
    supported: { 'dynamic-import': false },
    // These ship native code or may not be redistributed. Everything else is bundled, for start-up time.
    external: Object.keys({ ...dependencies, ...peerDependencies }),
    logLevel: 'warning',
  };

  const rest = new Set();
  function setup(plugin) {
    plugin.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) => {
      const source = relative('.', resolve(resolveDir, path));
      return kind === 'dynamic-import' && !BUILT_IN.includes(source) ? { path: source, namespace: 'later' } : undefined;
    });
    plugin.onLoad({ filter: /./, namespace: 'later' }, ({ path }) => {
      if (APART.includes(path)) return { contents: `module.exports = require('${nameOf(path)}.bundle.cjs');` };
      rest.add(path);
      return { contents: `module.exports = require('rest.bundle.cjs')['${path}']();` };
    });
    plugin.onResolve({ filter: /./, namespace: 'later' }, ({ path }) => ({ path, external: true }));
  }

  const small = { cli: 'src/cli/main.ts', ...Object.fromEntries(APART.map((source) => [nameOf(source), source])) };
  const results = await Promise.all([
    build({
      ...common,
      entryPoints: small,
      outdir: 'dist',
      outExtension: { '.js': '.bundle.cjs' },
      plugins: [{ name: 'later', setup }],
    }),
    build({ ...common, entryPoints: ['src/editor/hook/main.ts'], outfile: bin['kairos-hook'] }),
  ]);
  const loaders = [...rest]
    .sort((a, b) => a.localeCompare(b))
    .map((source) => `exports['${source}'] = () => require('./${source}');`);
  results.push(
    await build({
      ...common,
      stdin: { contents: loaders.join('\n'), resolveDir: '.' },
      outfile: 'dist/rest.bundle.cjs',
    }),
  );

  for (const name of [...Object.keys(small), 'rest']) saveCompiled(`dist/${name}.bundle.cjs`);
  copyFileSync('scripts/launcher.cjs', bin.kairos);
  return results;
}
