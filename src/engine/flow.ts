import type { Answer, Gate } from './gate.ts';

/** The handler of each kind of step. The files that hold handlers add to this, so that the engine names none. */
export interface Steps {}

export type StepKind = keyof Steps;
export type StepInput<Kind extends StepKind> = Parameters<Steps[Kind]>[0];
export type StepResult<Kind extends StepKind> = Awaited<ReturnType<Steps[Kind]>>;

export interface StepRequest {
  name: string;
  kind: StepKind | 'gate';
  input: unknown;
}

/** Runs a named step, a flow's only way to have an effect. It never rejects: a failure pauses the run until a resume. */
export interface Run {
  readonly id: string;
  step<Kind extends StepKind>(name: string, kind: Kind, input: StepInput<Kind>): Promise<StepResult<Kind>>;
  /** The step is named after the gate's id, and numbered from its second showing. */
  gate(gate: Gate): Promise<Answer>;
  /** A run whose step names are under `name`. The outermost scope is the phase that `kairos back` takes. */
  scope(name: string): Run;
  /** `name` the first time it is asked for in this scope, then `name-2` and so on: for steps and scopes in loops. */
  next(name: string): string;
}

/** By a flow's name, what its finished run hands on. Each flow adds its own, so that the engine names none. */
export interface CarriedByFlow {}

export interface Outcome {
  /** `verified` and `unverified` describe a branch; a run that wrote no code is `reported`. */
  result: 'verified' | 'unverified' | 'reported';
  lines: string[];
  /** Whether the command exits 1, as a review with findings does. */
  findings?: boolean;
  /** What a later run, or `revise`, starts from. */
  carried?: CarriedByFlow[keyof CarriedByFlow];
}

export type Flow<Input = never> = (run: Run, input: Input) => Promise<Outcome>;

export function createRun(id: string, perform: (request: StepRequest) => Promise<unknown>): Run {
  const used = new Set<string>();
  const counts = new Map<string, number>();

  function request<T>(name: string, kind: StepRequest['kind'], input: unknown): Promise<T> {
    if (used.has(name)) throw new Error(`Two steps are named "${name}". Give one a scope of its own.`);
    used.add(name);
    return perform({ name, kind, input }) as Promise<T>;
  }

  function scoped(prefix: string): Run {
    const next = (name: string) => {
      const count = (counts.get(prefix + name) ?? 0) + 1;
      counts.set(prefix + name, count);
      return count === 1 ? name : `${name}-${count}`;
    };
    return {
      id,
      next,
      step: (name, kind, input) => request(prefix + name, kind, input),
      gate: (gate) => request(prefix + next(`${gate.id}-gate`), 'gate', gate),
      scope: (name) => scoped(`${prefix}${name}/`),
    };
  }

  return scoped('');
}

/** The phase that a step belongs to: `review-2/fix/agent` is in `review`. */
export function phaseOf(stepName: string): string {
  return stepName.replace(/(-\d+)?(\/.*)?$/, '');
}
