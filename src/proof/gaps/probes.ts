import { basename, dirname, join } from 'node:path';
import { spliced } from '../syntax/embedded.ts';
import { type Language, languageOf } from '../syntax/languages.ts';
import type { Mutant, Plan, Wrap } from './types.ts';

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

/** A declaration, so that it can stand at a file's end. `copy` runs a test with one mutant switched on, if its first turn came to that mutant. */
export const jsRuntime = (folder: string) => `
function __kairos() {
  if (globalThis.__kairosState) return globalThis.__kairosState;
  const { mkdirSync } = globalThis.process.getBuiltinModule('fs');
  const noted = new Set(), killed = new Set(), reached = new Map();
  let test = '', mutant = 0, rounds = 0, isRepeat = false;
  const note = (name) => { if (!noted.has(name)) try { noted.add(name); mkdirSync(${JSON.stringify(`${folder}/`)} + name); } catch {} };
  const state = {
    hit: (probe) => (isRepeat || note(probe + ' ' + test), false),
    on: (id) => (isRepeat || reached.get(test)?.add(id), id === mutant),
    round() { if (++rounds > 1e6) throw new Error('The loop does not end'); },
    each: (ids, declare) => ids.map(declare)[0],
    copy(number, id, turn, body) {
      function copy(...given) {
        const own = reached.get(number) ?? reached.set(number, new Set()).get(number);
        if (turn > 0 && (killed.has(id) || !(id > 0 ? own.has(id) : own.size))) return;
        test = number; mutant = id; rounds = 0; isRepeat = turn > 0;
        const name = [id, number, turn].join(' ');
        const end = (passed, error) => {
          test = ''; mutant = 0; isRepeat = false;
          if (passed) note('passed ' + name);
          else if (id > 0) killed.add(id);
          else if (turn === 0) throw error;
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

/** Reading the stack is slow. Past this many hits, a probe counts as reached by every test. */
const MOST_TRACED_HITS = 5000;

const pythonRuntime = (
  folder: string,
) => `def _kairos(probe, noted=set(), hits={}, mkdir=__import__("os").mkdir, env=__import__("os").environ, sys=__import__("sys")):
    test = env.get("PYTEST_CURRENT_TEST", "").split("::")[0]
    hits[probe] = hits.get(probe, 0) + 1
    frame = None if test or hits[probe] > ${MOST_TRACED_HITS} else sys._getframe()
    while frame and not test:
        if frame.f_code.co_name == "run" and frame.f_globals.get("__name__") == "unittest.case":
            test = getattr(sys.modules.get(type(frame.f_locals["self"]).__module__), "__file__", "")
        frame = frame.f_back
    name = "%d %s" % (probe, test.split("/")[-1])
    if name not in noted:
        noted.add(name)
        try:
            mkdir(${JSON.stringify(`${folder}/`)} + name)
        except OSError:
            pass
    return False
`;

/** Stands for the class that is added to a Java file. Each file's has a name of its own. */
export const JAVA_HELPER = 'KAIROS_HELPER';

const javaRuntime = (folder: string) => `
@SuppressWarnings({"unchecked", "rawtypes"})
final class ${JAVA_HELPER} {
  private static final int[] HITS = new int[1 << 16];
  private static boolean isTest(java.lang.String file) { return file.endsWith("Test.java") || file.endsWith("Tests.java"); }
  static boolean hit(int probe) {
    int count = HITS[probe % HITS.length];
    if (count > ${MOST_TRACED_HITS}) return false;
    HITS[probe % HITS.length] = count + 1;
    java.lang.String test = "";
    if (count < ${MOST_TRACED_HITS})
      for (StackTraceElement frame : new Throwable().getStackTrace())
        if (isTest(java.lang.String.valueOf(frame.getFileName())) && !frame.getClassName().contains("junit.")) test = frame.getFileName();
    new java.io.File(${JSON.stringify(`${folder}/`)} + probe + " " + test).mkdir();
    return false;
  }
  ${['int', 'long', 'double', 'float'].map((type) => `static ${type} zero(${type} value) { return 0; }`).join(' ')}
  static boolean zero(boolean value) { return false; }
  static <T> T zero(T value) { return null; }
  static <T extends Throwable> RuntimeException raiseParent(Throwable error) throws T {
    Throwable other = new RuntimeException(error.getMessage());
    try {
      java.lang.reflect.Constructor[] all = error.getClass().getSuperclass().getDeclaredConstructors();
      for (java.lang.reflect.Constructor make : all) {
        if (make.getParameterCount() != 1 || make.getParameterTypes()[0] != java.lang.String.class) continue;
        if (!java.lang.reflect.Modifier.isPublic(make.getModifiers())) make.setAccessible(true);
        other = (Throwable) make.newInstance(error.getMessage());
      }
    } catch (ReflectiveOperationException abstractParent) {}
    throw (T) other;
  }
}
`;

/** A Java file with the class that its probes and mutants call. */
const withJavaHelper = (path: string, text: string, folder = '') =>
  (text + javaRuntime(folder)).replaceAll(JAVA_HELPER, () => `Kairos${basename(path, '.java')}`);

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
    rust: `({ extern crate std as kairos; static ONCE: kairos::sync::Once = kairos::sync::Once::new(); ONCE.call_once(|| { let program = kairos::env::current_exe().unwrap_or_default(); let _ = kairos::fs::create_dir(kairos::format!("{}{}", ${path}, program.file_stem().unwrap_or_default().to_string_lossy())); }); false })`,
    java: `${JAVA_HELPER}.hit(${id})`,
  }[language];
}

/** The files that record in `folder` which probes of a plan the tests hit. They may hold the switches of mutants too. */
export function probedFiles({ path, text, top, probes }: Plan, folder: string, switches: Wrap[]): [string, string][] {
  const language = languageOf(path) ?? 'js';
  const place = (mark: string, id: number) => mark.replace(/HIT(?![^]*HIT)/, () => hitIn(language, folder, id));
  const wraps = probes.map(({ id, open, close, ...span }) => ({
    ...span,
    open: place(open, id),
    close: place(close, id),
  }));
  const header = { js: JS_HEADER, python: pythonRuntime(folder), go: '', rust: '', java: '' }[language];
  const probed = wrapped(text, [{ start: top, end: text.length, open: header, close: '' }, ...switches, ...wraps]);
  if (language === 'java') return [[path, withJavaHelper(path, probed, folder)]];
  if (language !== 'go') return [[path, language === 'js' ? probed + jsRuntime(folder) : probed]];
  return [
    [path, probed],
    [join(dirname(path), 'kairos_probes.go'), goRuntime(folder, /^package \w+/m.exec(text)?.[0] ?? '')],
  ];
}

/** A plan's file with those of these mutants that are its own, or nothing where none is. */
export function mutatedFiles({ path, text, top }: Plan, mutants: Mutant[]): [string, string][] {
  const splices = mutants
    .filter(({ file }) => file === path)
    .flatMap(({ splice, support }) => (support ? [splice, support] : splice));
  if (splices.length === 0) return [];
  const header = languageOf(path) === 'js' ? [{ start: top, end: top, text: JS_HEADER }] : [];
  const mutated = spliced(text, [...splices, ...header]);
  return [[path, mutated.includes(JAVA_HELPER) ? withJavaHelper(path, mutated) : mutated]];
}
