import { relative, resolve } from 'node:path';
import { build } from 'esbuild';

const PROGRAMS = { kairos: 'src/cli/main.ts', 'kairos-hook': 'src/editor/hook/main.ts' };

/** Commands that people and shell prompts call all day, and that need little. */
const BUILT_IN = ['src/app/status.ts'];

/** Commands that should start quickly, and that need too much to be built in. Each is a CommonJS file of its own. */
const APART = ['src/app/track-status.ts', 'src/flows/track/steps/read.ts', 'src/app/usage.ts'];

const nameOf = (source) => source.replace(/^src\/|\.ts$/g, '').replaceAll('/', '-');

/**
 * Node starts a CommonJS file a good deal sooner than a graph of modules. So each program is one such file, with
 * only what it needs at once, and all that it loads with `import()` is built as shared chunks beside it.
 */
export async function buildPrograms({ bin, dependencies, peerDependencies }) {
  const common = {
    bundle: true,
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
    minifySyntax: true,
    minifyWhitespace: true,
    sourcemap: true,
    sourcesContent: false,
    metafile: true,
    // These ship native code or may not be redistributed. Everything else is bundled, for start-up time.
    external: Object.keys({ ...dependencies, ...peerDependencies }),
    logLevel: 'warning',
  };

  const later = {};
  function leaveForLater({ kind, path, resolveDir }) {
    const source = relative('.', resolve(resolveDir, path));
    if (kind !== 'dynamic-import' || BUILT_IN.includes(source)) return undefined;
    const name = nameOf(source);
    if (APART.includes(source)) return { path: name, namespace: 'apart' };
    later[name] = source;
    return { path: `./${name}.mjs`, external: true };
  }

  function setup(plugin) {
    plugin.onResolve({ filter: /^\..*\.ts$/ }, leaveForLater);
    // An `import()` of the file itself would start Node's module loader.
    plugin.onLoad({ filter: /./, namespace: 'apart' }, ({ path }) => ({
      contents: `module.exports = require('./${path}.cjs');`,
    }));
    plugin.onResolve({ filter: /./, namespace: 'apart' }, ({ path }) => ({ path, external: true }));
  }

  const buildProgram = (source, outfile) =>
    build({
      ...common,
      entryPoints: [source],
      outfile,
      format: 'cjs',
      define: { 'import.meta.dirname': '__dirname', 'import.meta.url': '__filename' },
      plugins: [{ name: 'later', setup }],
    });
  const programs = await Promise.all([
    ...Object.entries(PROGRAMS).map(([name, source]) => buildProgram(source, bin[name])),
    ...APART.map((source) => buildProgram(source, `dist/${nameOf(source)}.cjs`)),
  ]);

  const chunks = await build({
    ...common,
    entryPoints: later,
    outdir: 'dist',
    format: 'esm',
    splitting: true,
    outExtension: { '.js': '.mjs' },
    // The bundled CommonJS packages expect `require` and `__filename`.
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
    },
    define: { __filename: 'import.meta.filename' },
  });
  return [...programs, chunks];
}
