import * as z from 'zod';
import { UsageError } from '../../lib/errors.ts';
import { suggest } from '../../lib/nearest.ts';
import { roleName } from '../../lib/role-names.ts';
import type { Settings } from '../../settings/settings.ts';
import type { Repo } from '../../lib/repo.ts';
import { CORRECT_IT, parseJson, repeatedKeys } from '../json-file.ts';
import { EFFORTS, providerNames } from '../providers.ts';
import { capabilityNames, MODES } from './capabilities.ts';
import { readRepoFile } from './repo-file.ts';

export const PROFILE_FILE = '.harness/config/agent-profiles.json';

/** The model of a row that is allowed to name none. */
export const CODEX_MODEL = 'gpt-6.2-sol';

const quoted = (value: unknown) => JSON.stringify(value);

const missingOr = (wrong: (input: unknown) => string) => ({
  error: ({ input }: { input?: unknown }) => (input === undefined ? 'this key is missing.' : wrong(input)),
});

const choice = <const T extends readonly string[]>(values: T) =>
  z.enum(
    values,
    missingOr((input) => `${quoted(input)} is not valid. ${suggest(String(input).toLowerCase(), values)}`),
  );

const strict = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => `unknown key ${quoted(key)}. ${suggest(key, Object.keys(shape))}`).join(' ')
        : undefined,
  });

// A name can become a program's argument, where a leading dash would make it an option.
const name = z
  .string(missingOr((input) => `${quoted(input)} is not text.`))
  .trim()
  .regex(/^\w[!-~]*$/, 'give a name, with no spaces.');
const effort = choice(EFFORTS);

const Capability = strict({
  provider: name,
  execution_mode: choice(MODES),
  model: name.optional(),
  reasoning_effort: effort.optional(),
  final_reasoning_effort: effort.optional(),
  fast_provider: name.optional(),
  fast_model: name.optional(),
  fast_reasoning_effort: effort.optional(),
  prompt_template_path: z.string().optional(),
});

const ProfileFile = strict({
  schema_version: z.literal(
    1,
    missingOr(() => 'Kairos reads only version 1, as a number.'),
  ),
  providers: z.record(
    z.string(),
    strict({
      label: z.string().optional(),
      supported_reasoning_efforts: z.array(
        effort,
        missingOr(() => 'give a list.'),
      ),
    }),
  ),
  capabilities: z.record(z.string(), Capability),
});

export type ProfileFile = z.infer<typeof ProfileFile>;
type Capability = z.infer<typeof Capability>;

export interface Tier {
  provider: string;
  model: string;
  effort?: string;
}

export interface ProfileRow {
  mode: Capability['execution_mode'];
  final: Tier;
  fast: Tier;
}

function tiersOf(row: Capability): ProfileRow {
  const final = {
    provider: row.provider,
    model: row.model ?? CODEX_MODEL,
    effort: row.reasoning_effort ?? row.final_reasoning_effort,
  };
  const fast = {
    provider: row.fast_provider ?? final.provider,
    model: row.fast_model ?? final.model,
    effort: row.fast_reasoning_effort ?? final.effort,
  };
  return { mode: row.execution_mode, final, fast };
}

function* rowFaults(
  role: string,
  row: Capability,
  declared: ProfileFile['providers'],
  known: string[],
): Generator<string> {
  const { final, fast } = tiersOf(row);
  // In SoTOHE a hosted service reviews pull requests, so that row names neither.
  if (role !== 'pr-reviewer' && !(row.model && final.effort))
    yield `add "${row.model ? 'reasoning_effort' : 'model'}".`;
  if (row.reasoning_effort && row.final_reasoning_effort)
    yield 'keep one of "reasoning_effort" and "final_reasoning_effort".';
  if ((row.fast_provider || row.fast_model) && !row.fast_reasoning_effort)
    yield 'a fast tier needs "fast_reasoning_effort".';
  for (const { provider, effort } of [final, fast]) {
    const efforts: string[] | undefined = declared[provider]?.supported_reasoning_efforts;
    if (!known.includes(provider))
      yield `unknown provider ${quoted(provider)}. ${suggest(provider.toLowerCase(), known)}`;
    else if (!efforts) yield `add ${quoted(provider)} to "providers".`;
    else if (effort && !efforts.includes(effort))
      yield `${provider} is declared without the effort "${effort}". Use ${efforts.join(', ')}.`;
  }
}

function broken(faults: string[]): UsageError {
  return new UsageError([...new Set(faults)].map((fault) => `${PROFILE_FILE}: ${fault}`).join('\n'), CORRECT_IT);
}

/** The routing profile's rows by role, from the user's checkout. One bad row refuses the whole file. */
export function loadProfile(repo: Repo, settings: Settings): Map<string, ProfileRow> {
  const rows = new Map<string, ProfileRow>();
  const text = readRepoFile(repo, PROFILE_FILE);
  if (text === undefined) return rows;
  const { data, error } = ProfileFile.safeParse(parseJson(text, PROFILE_FILE));
  if (error) {
    const version = error.issues.filter(({ path }) => path[0] === 'schema_version');
    throw broken(
      (version.length > 0 ? version : error.issues).map(({ path, message }) =>
        [path.join('.'), message].filter(Boolean).join(': '),
      ),
    );
  }
  const [repeated] = repeatedKeys(text);
  if (repeated) throw broken([`${repeated}: this key is there twice.`]);

  const routable = capabilityNames(repo);
  const faults = Object.entries(data.capabilities).flatMap(([typed, row]) => {
    const role = routable.includes(typed) ? typed : roleName(typed);
    const found = [...rowFaults(role, row, data.providers, providerNames(settings))];
    // With a mistyped name, the intended role would stay on its default provider unnoticed.
    if (!routable.includes(role)) found.push(`unknown capability. ${suggest(role, routable)}`);
    if (rows.has(role)) found.push(`${role} has two rows.`);
    rows.set(role, tiersOf(row));
    return found.map((fault) => `capabilities.${typed}: ${fault}`);
  });
  if (faults.length > 0) throw broken(faults);
  return rows;
}
