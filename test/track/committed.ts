import { trackResults } from '../../src/flows/track/results.ts';
import { adopt } from '../../src/flows/track/rules/adr.ts';
import { FILES, toJson } from '../../src/flows/track/rules/layout.ts';
import { derivePlan } from '../../src/flows/track/rules/plan.ts';
import type { Files } from '../../src/flows/track/steps/files.ts';
import { readTrack, sha256 } from '../../src/flows/track/steps/read.ts';
import { ADR, ADR_TEXT, FOLDER, layersOf, planOf, REQUEST, SPEC, TRACK, TYPESCRIPT } from './samples.ts';

const inMemory = (texts): Files => ({
  list: (folder) => Object.keys(texts).flatMap((path) => (path.startsWith(folder) ? path.slice(folder.length) : [])),
  read: async (paths) => new Map(paths.filter((path) => texts[path] !== undefined).map((path) => [path, texts[path]])),
});

export const readingOf = (texts) => readTrack(inMemory(texts), TRACK);

/** The files of a track that has run to its end, with every signal blue. */
export async function finishedTrack({
  sample = TYPESCRIPT,
  adrText = ADR_TEXT,
  spec = SPEC as object,
  layers = layersOf(sample),
  plan = planOf(sample),
  base = '0'.repeat(40),
} = {}): Promise<Record<string, string>> {
  const text = adopt(adrText, TRACK, 'a meeting');
  const texts = {
    ...sample.files,
    [ADR]: text,
    [`track/adr-approvals/${TRACK}.json`]: toJson({
      schema_version: 1,
      source: ADR,
      sha256: sha256(text),
      approved_by: 'Ada',
      text,
    }),
  };
  const put = (name, value) => (texts[`${FOLDER}/${name}`] = toJson({ schema_version: 1, ...value }));
  put(FILES.about, { title: REQUEST, request: REQUEST, adr: ADR, base });
  put(FILES.spec, { ...spec, schema_version: 2 });
  for (const { layer, entries } of layers) {
    const refs = (anchors) => anchors.map((anchor) => ({ file: `${FOLDER}/spec.json`, anchor }));
    put(`${layer}-types.json`, {
      layer,
      entries: entries.map((entry) => ({ ...entry, spec_refs: refs(entry.spec_refs) })),
    });
  }
  for (const { file, source, test, testSource } of sample.parts) {
    texts[file] = (texts[file] ?? '') + source;
    texts[test.file] = (texts[test.file] ?? '') + testSource;
  }
  put(FILES.bindings, {
    criteria: Object.fromEntries(sample.parts.map(({ test }, index) => [`AC-0${index + 1}`, { tests: [test] }])),
  });

  const derived = derivePlan((await readingOf(texts)).documents, trackResults['impl-plan'].parse(plan), 500);
  for (const [name, value] of Object.entries(derived)) put(FILES[name], value);
  const { bases } = await readingOf(texts);
  const tasks = derived.plan.tasks.map((task) => ({ ...task, status: 'done', built_from: bases[task.id] }));
  put(FILES.plan, { ...derived.plan, tasks });
  const verdicts = (await readingOf(texts)).signals.flatMap(({ link, id, case: open }) =>
    open ? { link, id, hash: open.hash, verdict: 'pass', quote: open.evidence.slice(-30) } : [],
  );
  put(FILES.verdicts, { verdicts });
  return texts;
}

/** The same files, with one of the track's changed by `change`. */
export function edited(texts, name, change) {
  const value = JSON.parse(texts[`${FOLDER}/${name}`]);
  change(value);
  return { ...texts, [`${FOLDER}/${name}`]: toJson(value) };
}
