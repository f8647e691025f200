import { groupBy } from '../../../lib/group-by.ts';
import { wording } from './adr.ts';
import { type Rating, type Hash, type Link, type Signal, verdictReader } from './chain.ts';
import { exclusionsIn, runnerSettingsFor } from './disabled.ts';
import {
  type Assignment,
  type Documents,
  describeEntry,
  describeItem,
  entriesOf,
  itemsOf,
  type LayerEntry,
  type RecordedAdr,
  SECTION_TITLES,
  tasksOf,
} from './documents.ts';
import type { Item } from './formats.ts';
import { ADR_FOLDER, CATALOGUE_SUFFIX, FILES, trackPath } from './layout.ts';
import { wavesOf } from '../../shared/tasks.ts';
import { needsTask } from './plan.ts';
import { declarationsIn } from './source.ts';
import { syntaxOf } from './syntax.ts';
import { testsIn } from './tests.ts';

const BLUE: Rating = { color: 'blue' };
const NOT_BUILT: Rating = { color: 'yellow', why: 'not built yet' };
const red = (why: string): Rating => ({ color: 'red', why });

const signal = (link: Link, id: string, text: string, restsOn: string[], finding: Rating): Signal => ({
  link,
  id,
  text,
  restsOn,
  ...finding,
});

const decisionId = (file: string, anchor: string) => `${file.replace(`${ADR_FOLDER}/`, '')}#${anchor}`;

/** An item joins the group of each of its keys. */
function groupByEach<T>(items: T[], keysOf: (item: T) => string[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) for (const key of keysOf(item)) if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  return groups;
}

/** Looks into each file of the code once. */
function perFile<T>(code: Map<string, string>, read: (path: string, text: string) => T) {
  const known = new Map<string, T>();
  return (path: string): T | undefined => {
    const text = code.get(path);
    if (text !== undefined && !known.has(path)) known.set(path, read(path, text));
    return known.get(path);
  };
}

function survey(documents: Documents, code: Map<string, string>, hash: Hash) {
  const [items, entries, tasks] = [itemsOf(documents), entriesOf(documents), tasksOf(documents)];
  const [itemsById, entriesById] = [groupBy(items, ({ id }) => id), groupBy(entries, ({ id }) => id)];
  const basisOf = ({ description, covers, entries }: Assignment) =>
    hash(
      JSON.stringify([
        description,
        covers.toSorted().map((id) => [id, itemsById.get(id)?.[0]?.text]),
        entries.toSorted().map((id) => entriesById.get(id)?.map(describeEntry)),
      ]),
    );
  const bases = new Map(tasks.map((task) => [task.id, basisOf(task)]));
  const isBuilt = ({ id, status, built_from }: Assignment) => status === 'done' && built_from === bases.get(id);
  const renewed: Record<string, string> = {};
  return {
    ...documents,
    renewed,
    hash,
    code,
    items,
    entries,
    tasks,
    itemsById,
    entriesById,
    bases,
    isBuilt,
    areBuilt: (owners: Assignment[] | undefined) => owners?.every(isBuilt) ?? false,
    coverers: groupByEach(tasks, ({ covers }) => covers),
    owners: groupByEach(tasks, (task) => task.entries),
    judged: verdictReader(documents.verdicts, hash, renewed),
    declarations: perFile(code, declarationsIn),
    tests: perFile(code, testsIn),
  };
}
type Survey = ReturnType<typeof survey>;

function approvalOf({ text, approval, problem }: RecordedAdr, hash: Hash): Rating {
  if (!approval) return problem ? red(problem) : { ...red('no person has approved it'), awaits: 'person' };
  if (text !== undefined && hash(wording(text)) === approval.sha256) return BLUE;
  const why = `${text === undefined ? 'deleted' : 'changed'} since ${approval.approved_by} approved it`;
  return { ...red(why), awaits: 'person' };
}

const GROUNDS: Record<string, Rating> = {
  person: BLUE,
  finding: { color: 'yellow', why: 'it comes from a review, and no person has adopted it', awaits: 'person' },
  none: { ...red('nobody stands behind it: it has no user_decision_ref'), awaits: 'person' },
};

function adrSignals({ adrs, about, hash }: Survey): Signal[] {
  // A cited ADR that never existed is reported on the item that cites it.
  const records = Object.entries(adrs).filter(([file, adr]) => file === about?.adr || adr.approval || !adr.problem);
  return records.flatMap(([file, adr]) => [
    signal('adr', file, `approved by ${adr.approval?.approved_by ?? 'nobody'}`, [], approvalOf(adr, hash)),
    ...adr.decisions.map(({ id, text, ground }) =>
      signal(
        'adr',
        decisionId(file, id),
        headline(text).replace(`${id}: `, ''),
        [file],
        GROUNDS[ground ?? 'none'] ?? BLUE,
      ),
    ),
  ]);
}

export const headline = (decision: string): string => /[^#\s].*/.exec(decision)?.[0] ?? '';

/** `cited` holds what each reference leads to: a text, or a finding that says why there is none. */
function grounded(cited: (string | Rating)[], informal: Item['informal_grounds'], judge: (evidence: string) => Rating) {
  const dangling = cited.find((each) => typeof each !== 'string');
  if (dangling) return dangling;
  if (informal.length > 0) {
    const why = `it rests on what is not recorded: ${informal.map(({ summary }) => summary).join('; ')}`;
    return { color: 'yellow', why, awaits: 'record' } as const;
  }
  return cited.length > 0 ? judge((cited as string[]).join('\n\n')) : red('it cites nothing');
}

function specSignals({ items, itemsById, adrs, judged }: Survey): Signal[] {
  const decisions = new Map(
    Object.entries(adrs).flatMap(([file, adr]) => adr.decisions.map((each) => [`${file}#${each.id}`, each] as const)),
  );
  const cite = ({ file, anchor }: Item['adr_refs'][number]) => {
    const { text, retired } = decisions.get(`${file}#${anchor}`) ?? {};
    const fault = Object.hasOwn(adrs, file) ? adrs[file]?.problem : `decisions are kept in ${ADR_FOLDER}/*.md`;
    if (text === undefined) return red(`it cites ${file}#${anchor}, and ${fault ?? 'there is no such decision'}`);
    return retired ? red(`it cites ${file}#${anchor}, which is ${retired}`) : text;
  };
  return items.map((item) => {
    const { id, text, section, adr_refs, informal_grounds } = item;
    const finding =
      itemsById.get(id)?.[0] === item
        ? grounded(adr_refs.map(cite), informal_grounds, (evidence) =>
            judged('ref-verifier-chain1', `${SECTION_TITLES[section]}: ${text}`, evidence),
          )
        : red('two items have this id');
    const restsOn = adr_refs.map(({ file, anchor }) => decisionId(file, anchor));
    return signal('spec', id, text, restsOn, finding);
  });
}

/** For each decision of the track's own ADR, whether the items that cite it leave out nothing that it says. */
function carriedSignals({ about, adrs, spec, items, verdicts, judged }: Survey): Signal[] {
  // A track that 0.1.0 finished stays as it was, until something in it is judged again.
  if (!about || !spec || verdicts?.schema_version === 1) return [];
  const citing = groupByEach(items, ({ adr_refs }) =>
    adr_refs.flatMap(({ file, anchor }) => (file === about.adr ? anchor : [])),
  );
  const decisions = adrs[about.adr]?.decisions.filter(({ retired }) => !retired) ?? [];
  return decisions.map(({ id, text }) => {
    const own = citing.get(id) ?? [];
    const evidence = own.map(describeItem).join('\n') || 'No item of the spec cites this decision.';
    const finding = judged('ref-verifier-chain1', `The items carry all of this decision:\n${text}`, evidence);
    return signal(
      'carried',
      decisionId(about.adr, id),
      headline(text).replace(`${id}: `, ''),
      own.map((item) => item.id),
      finding,
    );
  });
}

function typeSignals(track: Survey): Signal[] {
  const { entries, entriesById, itemsById, declarations, judged } = track;
  const spec = trackPath(track.id, FILES.spec);
  const cite = ({ file = spec, anchor }: LayerEntry['spec_refs'][number]) => {
    const item = file === spec ? itemsById.get(anchor)?.[0] : undefined;
    return item
      ? describeItem(item)
      : red(`it cites ${file === spec ? '' : `${file}#`}${anchor}, which is no item of the spec`);
  };
  const hasBegun = track.tasks.some(({ status }) => status === 'done');
  function check(entry: LayerEntry): Rating {
    const { id, action, name, file } = entry;
    if (entriesById.get(id)?.[0] !== entry) return red('two entries of this layer have this name');
    if (action !== 'add' && !hasBegun && !declarations(file)?.(name))
      return red(`its action is ${action}, and ${file} does not declare ${name}`);
    return grounded(entry.spec_refs.map(cite), entry.informal_grounds, (evidence) =>
      judged('ref-verifier-chain2', describeEntry(entry), evidence),
    );
  }
  return entries.map((entry) => {
    const restsOn = entry.spec_refs.map(({ anchor }) => anchor);
    return signal('types', entry.id, entry.signature ?? entry.name, restsOn, check(entry));
  });
}

function planSignals(track: Survey): Signal[] {
  const { plan, tasks, items, entries, itemsById, entriesById, coverers, owners, isBuilt } = track;
  if (!plan) return [];
  const byId = groupBy(tasks, ({ id }) => id);
  const waves = wavesOf(tasks.map((task) => ({ ...task, needs: task.depends_on })));
  const ordered = new Set(waves.flat().map(({ id }) => id));
  function check(task: Assignment): Rating {
    const { id, covers, depends_on, status } = task;
    const unknown = [
      ...covers.filter((item) => !itemsById.has(item)),
      ...task.entries.filter((each) => !entriesById.has(each)),
    ];
    if (byId.get(id)?.[0] !== task) return red('two tasks have this id');
    if (unknown.length > 0) return red(`it is given ${unknown.join(', ')}, which neither the spec nor a catalogue has`);
    const missing = depends_on.find((need) => !byId.has(need));
    if (missing) return red(`it depends on ${missing}, which is no task`);
    if (!ordered.has(id)) return red('it waits for tasks that depend on each other');
    if (isBuilt(task)) return BLUE;
    return status === 'done' ? { color: 'yellow', why: 'what it was built from has changed' } : NOT_BUILT;
  }
  return [
    ...items
      .filter((item) => needsTask(item) && !coverers.has(item.id))
      .map(({ id, text }) => signal('plan', id, text, [id], red('no task covers it'))),
    ...entries
      .filter(({ id, action }) => action !== 'reference' && !owners.has(id))
      .map(({ id, name }) => signal('plan', id, name, [id], red('no task owns it'))),
    ...tasks.map((task) => signal('plan', task.id, task.description, [...task.covers, ...task.entries], check(task))),
  ];
}

function codeSignals({ entries, tasks, owners, areBuilt, declarations }: Survey): Signal[] {
  const hasBegun = tasks.some(({ status }) => status === 'done');
  function check({ id, action, name, file }: LayerEntry): Rating {
    if (!(action === 'reference' ? hasBegun : areBuilt(owners.get(id)))) return NOT_BUILT;
    const declares = declarations(file);
    if (action === 'delete') return declares?.(name) ? red(`${file} still declares ${name}`) : BLUE;
    if (declares?.(name)) return BLUE;
    return red(declares ? `${file} does not declare ${name}` : `there is no file ${file} to declare ${name}`);
  }
  return entries.map((entry) => signal('code', entry.id, entry.file, [entry.id], check(entry)));
}

function testSignals({ spec, bindings, coverers, areBuilt, tests, code, judged }: Survey): Signal[] {
  const bound = new Map(Object.entries(bindings?.criteria ?? {}));
  const settingsOf = perFile(code, (file) => runnerSettingsFor(file).filter((path) => code.has(path)));
  function check({ id, text }: Item): Rating {
    const binding = bound.get(id);
    if (!areBuilt(coverers.get(id))) return NOT_BUILT;
    if (binding?.waiver) return judged('waiver-verifier', text, binding.waiver);
    if (!binding?.tests.length) return red('it has no test and no waiver');
    const sources: string[] = [];
    const syntax: string[] = [];
    for (const { file, name } of binding.tests) {
      const test = tests(file)?.(name);
      if (!test) return red(`${file} has no test named "${name}"`);
      if (test.disabledBy) return red(`"${name}" does not run, because of ${file}, ${test.disabledBy}`);
      const excluded = (settingsOf(file) ?? []).flatMap((path) =>
        exclusionsIn(code.get(path) ?? '', file, name).map((part) => `${path}: ${part}`),
      );
      syntax.push(file, ...[test.source, ...test.conditions, ...excluded].map((part) => syntaxOf(file, part)));
      const conditions = [...test.conditions, ...excluded].join('\n');
      sources.push(
        `In ${file}:\n${test.source}${conditions && `\nWhether and how it runs depends on:\n${conditions}`}`,
      );
    }
    return judged('obligation-fulfillment-verifier', text, sources.join('\n\n'), syntax.join('\0'));
  }
  return (spec?.acceptance_criteria ?? []).map((item) => ({
    ...signal('tests', item.id, item.text, [item.id], check(item)),
    tests: bound.get(item.id)?.tests.map(({ file, name }) => `${file}: ${name}`),
  }));
}

function linkOfFile(file: string): Link {
  if (file.endsWith(CATALOGUE_SUFFIX)) return 'types';
  if (file.endsWith(FILES.spec)) return 'spec';
  if (file.endsWith(FILES.bindings)) return 'tests';
  return /(plan|task-\w+)\.json$/.test(file) ? 'plan' : 'adr';
}

/** The files of the code that the signals look into. */
export function filesNamedIn(documents: Documents): string[] {
  const tests = Object.values(documents.bindings?.criteria ?? {}).flatMap((binding) => binding.tests);
  const testFiles = [...new Set(tests.map(({ file }) => file))];
  const oneOfEachKind = new Map(testFiles.map((file) => [file.replace(/[^/]*(?=\.\w+$)/, ''), file]));
  const sources = documents.catalogues.flatMap(({ entries }) => entries.map(({ file }) => file));
  return [...new Set([...sources, ...testFiles, ...[...oneOfEachKind.values()].flatMap(runnerSettingsFor)])];
}

/** Every signal of a track, and for each task the hash of what it would now be built from. */
export function signalsOf(documents: Documents, code: Map<string, string>, hash: Hash) {
  const { unreadable, spec, catalogues, plan } = documents;
  // Only the unreadable files are reported, because everything that cites them would be red too.
  if (unreadable.length > 0)
    return {
      signals: unreadable.map(({ file, problem }) => signal(linkOfFile(file), file, '', [], red(problem))),
      bases: {},
    };
  const track = survey(documents, code, hash);
  const unwritten = (link: Link, name: string, written: unknown) =>
    written ? [] : signal(link, name, '', [], { color: 'yellow', why: 'not written yet' });
  const signals = [
    adrSignals(track),
    unwritten('spec', FILES.spec, spec),
    specSignals(track),
    carriedSignals(track),
    unwritten('types', `<layer>${CATALOGUE_SUFFIX}`, catalogues[0]),
    typeSignals(track),
    unwritten('plan', FILES.plan, plan),
    planSignals(track),
    codeSignals(track),
    testSignals(track),
  ].flat();
  return { signals, bases: Object.fromEntries(track.bases), renewed: track.renewed };
}
