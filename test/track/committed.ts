import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { trackResults } from '../../src/flows/track/results.ts';
import { adopt } from '../../src/flows/track/rules/adr.ts';
import { FILES, toJson } from '../../src/flows/track/rules/layout.ts';
import { planFile } from '../../src/flows/track/rules/plan.ts';
import type { Files } from '../../src/flows/track/steps/files.ts';
import { readTrack, sha256 } from '../../src/flows/track/steps/read.ts';
import { ADR, ADR_TEXT, FOLDER, layersOf, planOf, REQUEST, SPEC, TRACK, TYPESCRIPT } from './samples.ts';

const inMemory = (texts): Files => ({
  earlier: async () => undefined,
  list: (folder) => Object.keys(texts).flatMap((path) => (path.startsWith(folder) ? path.slice(folder.length) : [])),
  read: async (paths) => new Map(paths.filter((path) => texts[path] !== undefined).map((path) => [path, texts[path]])),
});

/** The files of the same track, as 0.1.0 wrote them. */
export const RELEASED = {
  ...TYPESCRIPT.files,
  ...JSON.parse(readFileSync(join(import.meta.dirname, '../fixtures/tracks/0.1.0.json'), 'utf8')),
};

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
      schema_version: 2,
      source: ADR,
      sha256: sha256(text),
      approved_by: 'Ada',
    }),
  };
  const put = (name, value) => (texts[`${FOLDER}/${name}`] = toJson({ schema_version: 1, ...value }));
  put(FILES.about, { title: REQUEST, request: REQUEST, adr: ADR, base });
  put(FILES.spec, { ...spec, schema_version: 2 });
  for (const { layer, entries } of layers) {
    const refs = (anchors) => anchors.map((anchor) => ({ anchor }));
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

  const planned = planFile((await readingOf(texts)).documents, trackResults['impl-plan'].parse(plan));
  put(FILES.plan, planned);
  const { bases } = await readingOf(texts);
  const tasks = planned.tasks.map((task) => ({ ...task, status: 'done', built_from: bases[task.id] }));
  put(FILES.plan, { ...planned, tasks });
  const verdicts = (await readingOf(texts)).signals.flatMap(({ link, id, case: open }) =>
    open ? { link, id, hash: open.hash, verdict: 'pass' } : [],
  );
  put(FILES.verdicts, { schema_version: 2, verdicts });
  return texts;
}

/** The same files, with one of the track's changed by `change`. */
export function edited(texts, name, change) {
  const value = JSON.parse(texts[`${FOLDER}/${name}`]);
  change(value);
  return { ...texts, [`${FOLDER}/${name}`]: toJson(value) };
}
