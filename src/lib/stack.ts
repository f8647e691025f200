import { SourceMap } from 'node:module';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { readText } from './files.ts';
import { packageRoot } from './paths.ts';

/** The launcher names each bundle from the package's root. */
const BUILT_FRAME = /(dist\/[\w-]+\.bundle\.cjs):(\d+):(\d+)/g;

/**
 * An unexpected error for a bug report, with its frames at their source lines. Node's own source map support would
 * read every map at start-up, so the maps are read here, only when an error is shown.
 */
export function stackOf(error: unknown): string {
  const maps = new Map<string, SourceMap>();
  return inspect(error).replace(BUILT_FRAME, (frame, file: string, line: string, column: string) => {
    const text = !maps.has(file) && readText(join(packageRoot, `${file}.map`));
    if (text) maps.set(file, new SourceMap(JSON.parse(text)));
    const origin = maps.get(file)?.findOrigin(Number(line), Number(column));
    if (!origin || !('fileName' in origin)) return frame;
    return `${join('dist', origin.fileName)}:${origin.lineNumber}:${origin.columnNumber}`;
  });
}
