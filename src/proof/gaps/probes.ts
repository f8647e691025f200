import { dirname, join } from 'node:path';
import { type Language, languageOf } from '../syntax/languages.ts';
import type { Plan, Wrap } from './types.ts';

// A probe records a hit by making a folder named "<probe> <test>". Every language can do that in one call, from any
// process, whatever runs the tests.

/** Text with wraps put around parts of it. Of two wraps of the same part, the earlier is the outer one. */
export function wrapped(text: string, wraps: Wrap[]): string {
  const nested = wraps.toSorted((a, b) => a.start - b.start || b.end - a.end);
  const marks = [
    ...nested.toReversed().map(({ end, close }) => ({ at: end, mark: close })),
    ...nested.map(({ start, open }) => ({ at: start, mark: open })),
  ].toSorted((a, b) => a.at - b.at);
  return (
    marks.map(({ at, mark }, index) => text.slice(marks[index - 1]?.at ?? 0, at) + mark).join('') +
    text.slice(marks.at(-1)?.at ?? 0)
  );
}

export const JS_HEADER = '// @ts-nocheck\n/* eslint-disable */\n';

/** A declaration, so that it can stand at a file's end. `copy` runs a test with one mutant switched on. */
export const jsRuntime = (folder: string) => `
function __kairos() {
  if (globalThis.__kairosState) return globalThis.__kairosState;
  const { mkdirSync } = globalThis.process.getBuiltinModule('fs');
  const noted = new Set(), killed = new Set();
  let test = '', mutant = 0, rounds = 0;
  const note = (name) => { if (!noted.has(name)) try { noted.add(name); mkdirSync(${JSON.stringify(`${folder}/`)} + name); } catch {} };
  const state = {
    hit: (probe) => (note(probe + ' ' + test), false),
    on: (id) => id === mutant,
    round() { if (++rounds > 1e6) throw new Error('The loop does not end'); },
    each: (ids, declare) => ids.map(declare)[0],
    copy(number, id, turn, body) {
      function copy(...given) {
        if (killed.has(id)) return;
        test = number; mutant = id; rounds = 0;
        const name = [id, number, turn].join(' ');
        const end = (passed, error) => {
          test = ''; mutant = 0;
          if (passed) note('passed ' + name);
          else if (id > 0) killed.add(id);
          else throw error;
        };
        note('started ' + name);
        let result;
        try { result = body.apply(this, given); } catch (error) { return end(false, error); }
        return result && typeof result.then === 'function' ? result.then(() => end(true), (error) => end(false, error)) : end(true);
      }
      // Runners read a test's parameters.
      return Object.defineProperties(copy, { length: { value: body.length }, toString: { value: () => body.toString() } });
    },
  };
  return Object.defineProperty(globalThis, '__kairosState', { value: state }).__kairosState;
}
`;

const pythonRuntime = (
  folder: string,
) => `def _kairos(probe, noted=set(), mkdir=__import__("os").mkdir, env=__import__("os").environ):
    name = "%d %s" % (probe, env.get("PYTEST_CURRENT_TEST", "").split("::")[0].split("/")[-1])
    if name not in noted:
        noted.add(name)
        try:
            mkdir(${JSON.stringify(`${folder}/`)} + name)
        except OSError:
            pass
    return False
`;

const goRuntime = (folder: string, header: string) => `${header}

import (
	kairosOS "os"
	kairosPath "path"
	kairosStrconv "strconv"
	kairosSync "sync/atomic"
)

var kairosNoted [1 << 16]uint32
var kairosFolder, _ = kairosOS.Getwd()

func kairosHit(probe int) bool {
	if kairosSync.SwapUint32(&kairosNoted[probe%len(kairosNoted)], 1) == 0 {
		_ = kairosOS.Mkdir(${JSON.stringify(`${folder}/`)}+kairosStrconv.Itoa(probe)+" "+kairosPath.Base(kairosFolder), 0755)
	}
	return false
}
`;

/** An expression that records a hit, and is false. */
function hitIn(language: Language, folder: string, id: number): string {
  const path = JSON.stringify(join(folder, `${id} `));
  return {
    js: `__kairos().hit(${id})`,
    python: `_kairos(${id})`,
    go: `kairosHit(${id})`,
    rust: `({ extern crate std as kairos; static ONCE: kairos::sync::Once = kairos::sync::Once::new(); ONCE.call_once(|| { let _ = kairos::fs::create_dir(${path}); }); false })`,
    java: `(new java.io.File(${path}).mkdir() && Boolean.FALSE)`,
  }[language];
}

/** The files that record in `folder` which probes of a plan the tests hit. */
export function probedFiles({ path, text, top, probes }: Plan, folder: string): [string, string][] {
  const language = languageOf(path) ?? 'js';
  const place = (mark: string, id: number) => mark.replace(/HIT(?![^]*HIT)/, () => hitIn(language, folder, id));
  const wraps = probes.map(({ id, open, close, ...span }) => ({
    ...span,
    open: place(open, id),
    close: place(close, id),
  }));
  const header = { js: JS_HEADER, python: pythonRuntime(folder), go: '', rust: '', java: '' }[language];
  const probed = wrapped(text, [{ start: top, end: text.length, open: header, close: '' }, ...wraps]);
  if (language !== 'go') return [[path, language === 'js' ? probed + jsRuntime(folder) : probed]];
  return [
    [path, probed],
    [join(dirname(path), 'kairos_probes.go'), goRuntime(folder, /^package \w+/m.exec(text)?.[0] ?? '')],
  ];
}
