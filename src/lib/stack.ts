import { SourceMap } from 'node:module';
import { dirname, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import { readText } from './files.ts';
import { packageRoot } from './paths.ts';

const BUILT_FRAME = /((?:file:\/\/)?\/.+\.[cm]js):(\d+):(\d+)/g;

/**
 * An unexpected error for a bug report, with its frames at their source lines. Node's own source map support would
 * read every map at start-up, so the maps are read here, only when an error is shown.
 */
export function stackOf(error: unknown): string {
  return inspect(error).replace(BUILT_FRAME, (frame, place: string, line: string, column: string) => {
    const file = place.startsWith('file:') ? fileURLToPath(place) : place;
    const map = file.startsWith(packageRoot) && readText(`${file}.map`);
    const origin = map && new SourceMap(JSON.parse(map)).findOrigin(Number(line), Number(column));
    if (!origin || !('fileName' in origin)) return frame;
    const source = relative(packageRoot, resolve(dirname(file), origin.fileName));
    return `${source}:${origin.lineNumber}:${origin.columnNumber}`;
  });
}
