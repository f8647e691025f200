import { play } from '../../src/engine/replay.ts';
import { featureFlow } from '../../src/flows/feature/flow.ts';
import { SHARED_RESULTS } from '../../src/contracts/results.ts';
import { brainResults } from '../../src/flows/brain/results.ts';
import { layeredResults } from '../../src/flows/feature/layered/results.ts';
import { featureResults } from '../../src/flows/feature/results.ts';
import { planResults } from '../../src/flows/shared/plan-results.ts';
import { standaloneResults } from '../../src/flows/standalone/results.ts';
import { trackResults } from '../../src/flows/track/results.ts';

const SCHEMAS = {
  ...SHARED_RESULTS,
  ...featureResults,
  ...planResults,
  ...layeredResults,
  ...standaloneResults,
  ...brainResults,
  ...trackResults,
};

export const files = (count, folder = 'src') =>
  Array.from({ length: count }, (_, index) => ({ path: `${folder}/file${index}.js`, kind: 'code', change: 'Edit' }));

const written = { summary: 'Write it', tidy: [] };
const clean = { summary: 'Sound.', findings: [] };
const criteria = [{ text: 'It works', kind: 'new' }];

export const RESULTS = {
  impact: {
    summary: 'Small.',
    kind: 'feature',
    files: files(1),
    domains: ['backend'],
    contract_change: false,
    criteria,
  },
  triage: {
    summary: 'Found.',
    reproduced: 'yes',
    severity: 'high',
    root_cause: 'A typo',
    recommended_entry: 'quick-fix',
  },
  requirements: { summary: 'Needs.', scope: 'All', criteria },
  architecture: {
    summary: 'Design.',
    selected: 'Plain',
    domains: ['backend'],
    contract_change: false,
    test_first: true,
  },
  plan: { summary: 'Plan.', approach: 'Directly', files: files(3) },
  implement: written,
  red: written,
  green: written,
  refactor: written,
  fix: written,
  review: clean,
  'security-review': clean,
  'test-verification': clean,
  'qa-plan': { summary: 'QA.', cases: [] },
  'release-plan': { summary: 'Ship.', steps: [], rollback: 'Revert' },
  documentation: { summary: 'Docs' },
};

export const PASSING = { name: 'test', command: 'npm test', passed: true, failing: [], partial: false };

/**
 * Steps played out in memory, to try a flow's logic on many more paths than real programs could. Each hook gets the
 * step's input and how often it was asked before, and gives what differs from the plain outcome.
 */
function handlersFor(hooks) {
  const trees = new Map([['base', {}]]);
  const counts = new Map();
  const hook = (name, input) => {
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return typeof hooks[name] === 'function' ? hooks[name](input, counts.get(name) - 1) : hooks[name];
  };
  function commit(parent, paths) {
    const id = paths.length > 0 ? `commit-${trees.size}` : parent;
    trees.set(id, { ...trees.get(parent), ...Object.fromEntries(paths.map((path) => [path, id])) });
    return { commit: id, tree: `tree-of-${id}` };
  }
  const changes = ({ from, to }) =>
    Object.entries(trees.get(to))
      .filter(([path, version]) => trees.get(from)[path] !== version)
      .map(([path]) => ({ path, status: 'modified', added: 1, removed: 0 }));

  function agent(input) {
    const { writes, ...given } = hook(input.task, input) ?? {};
    // As text, `reply` is a field of the result. As an object, it replaces the step's.
    const [reply, more] = typeof given.reply === 'object' ? [given.reply, { ...given, reply: undefined }] : [{}, given];
    const result = SCHEMAS[input.task].parse({ ...RESULTS[input.task], ...more });
    const work = { changes: [], strayed: [], installed: [] };
    if (!input.paths) return { status: 'done', result, ...work, ...reply };
    const usual = {
      red: ['test/new.test.js'],
      documentation: ['README.md'],
      implement: [...input.paths.allow, 'test/new.test.js'],
    };
    const snapshot = commit(input.commit, writes ?? usual[input.task] ?? input.paths.allow);
    return {
      status: 'done',
      result,
      ...work,
      snapshot,
      changes: changes({ from: input.commit, to: snapshot.commit }),
      ...reply,
    };
  }

  return {
    agent,
    changes,
    setup: () => ({ routes: {}, notes: [], gates: 'phases', ...hook('setup') }),
    background: () => ({ costs: {}, ...hook('background') }),
    baseline: () => ({ state: 'passing', checks: [PASSING], waived: [], ...hook('baseline') }),
    red: () => ({ red: true, failing: ['new'], output: '', ...hook('seeRed') }),
    prove: (input) => ({
      tree: `tree-of-${input.commit}`,
      state: 'passed',
      scope: input.scope,
      checks: [PASSING],
      findings: [],
      criteria: [],
      flaky: [],
      notes: [],
      ...hook('prove', input),
    }),
    snapshot(input) {
      const snapshot = commit(input.commit, hook('edits') ?? []);
      return {
        ...snapshot,
        changes: changes({ from: input.commit, to: snapshot.commit }),
        changedPaths: Object.keys(trees.get(snapshot.commit)),
        leftOut: hook('leftOut'),
        told: hook('told'),
      };
    },
    locate: ({ places }) => places.map(({ file }) => file !== 'nowhere.js'),
    'other-plans': () => hook('other-plans') ?? [],
    parallel: () => 4,
    join({ onto, commit: theirs }) {
      const snapshot = commit(onto, Object.keys(trees.get(theirs)));
      trees.set(snapshot.commit, { ...trees.get(onto), ...trees.get(theirs) });
      return { snapshot };
    },
    'fork-point': () => 'base',
    'commit-files': (input) => commit(input.commit, Object.keys(input.texts)),
    seal: (input) => commit(input.commit, []),
    publish: (input) => commit(input.commit, []),
    report: ({ report }) => report,
    gate(gate) {
      const byRule = gate.continues && { by: 'rule', via: gate.continues };
      const reply = byRule || hook(`${gate.id} gate`, gate) || hook('gate', gate);
      return reply === 'wait'
        ? reply
        : { choice: 'approve', by: 'someone', via: 'test', subject: '', edits: {}, ...reply };
    },
  };
}

const MOST_STEPS = 5000;

/** Plays a flow until it ends, or until a gate's hook says `wait`. `pick` chooses which started step ends next. */
export async function simulate(hooks = {}, input = {}, { flow = featureFlow, pick = () => 0, results = [] } = {}) {
  const handlers = handlersFor(hooks);
  const started = [];
  const steps = [];
  let waiting;
  let pause;
  const paused = new Promise((resolve) => (pause = resolve));
  const whole = {
    request: 'Add a thing',
    base: 'base',
    areas: ['analysis', 'development', 'review', 'delivery'],
    ...input,
  };
  const playback = play(
    flow,
    { id: 'run', input: whole, results },
    {
      start: (request, hash) => started.push({ ...request, hash }),
      onSettled() {
        if (results.length > MOST_STEPS) return pause({ type: 'fault', error: new Error('The flow does not end.') });
        if (started.length === 0) return pause({ type: 'waiting' });
        const [step] = started.splice(pick(started.length, started), 1);
        const result = hooks.recorded?.(step) ?? handlers[step.kind]?.(step.input) ?? null;
        steps.push({ ...step, result });
        if (result === 'wait') waiting = step.input;
        else results.push({ step: step.name, hash: step.hash, result: JSON.parse(JSON.stringify(result)) });
        playback.advance();
      },
    },
  );
  const ending = await Promise.race([playback.ending, paused]);
  if (ending.type === 'fault') throw ending.error;
  const of = (kind) => steps.filter((step) => step.kind === kind);
  const gates = of('gate').map((step) => step.input);
  return {
    ...ending,
    steps,
    results,
    waiting,
    gates,
    asked: gates.filter((gate) => !gate.continues).map(({ id }) => id),
    tasks: of('agent').map((step) => step.input.task),
    call: (task, index = 0) =>
      of('agent')
        .filter((step) => step.input.task === task)
        .at(index)?.input,
    texts: Object.assign({}, ...of('artifacts').map((step) => step.input.texts)),
    feature: ending.outcome?.carried,
  };
}

/** A hook that gives these in turn, and then nothing. */
export const inTurn =
  (...replies) =>
  (_, count) =>
    replies[count];
export const changes = (text) => ({ choice: 'changes', text });
export const finding = (impact, more = {}) => ({
  file: 'src/file0.js',
  line: 1,
  impact,
  description: 'Wrong',
  fix: 'Mend',
  ...more,
});
