import { messageOf, UsageError } from '../lib/errors.ts';
import { roleNames } from './roles.ts';
import { nearest, suggest } from '../lib/nearest.ts';
import { roleName } from '../lib/role-names.ts';
import type { Repo } from '../lib/repo.ts';
import { confirmedValues, type Proposal } from './confirmations.ts';
import type { SettingKey } from './key.ts';
import { KEYS } from './keys/index.ts';
import { readSettingLines, type SourcedLine } from './sources.ts';

type KeyName = keyof typeof KEYS;
type ValueOf<Name extends KeyName> = (typeof KEYS)[Name]['fallback'];

export interface Settings {
  /** For a family of keys, name the member: `get('model.<role>', 'pm')`. */
  get<Name extends KeyName>(name: Name, member?: string): ValueOf<Name>;
  /** The file and line that a value came from; undefined for a default. */
  source(name: KeyName, member?: string): string | undefined;
  /** The members of a family that are set. */
  members(name: KeyName): string[];
  /** What the repo asks for and this person has not confirmed. None of it is in effect. */
  readonly proposals: Proposal[];
  readonly warnings: string[];
}

const TABLE: Record<string, SettingKey<unknown>> = KEYS;

/** Keys of KAIROS that Kairos does not use. They are not reported as typos. */
const TOLERATED = new Set(['autonomy', 'cleanup', 'project-summary', 'model.orchestrator']);

const SECRET_KEY = /(^|[-.])(token|secret|password|api-?key)$/;
const SECRET_TEXT =
  /\b(sk[-_]ant[-_]|sk[-_]proj[-_]|gh[pousr][-_]|github[-_]pat[-_]|glpat[-_]|xox[bp][-_])[\w-]{16,}|\bAKIA[A-Z0-9]{16}\b/i;

const familyOf = (name: string) => name.replace(/<\w+>$/, '');

function refuseSecret({ key, value, source }: SourcedLine): void {
  if (!SECRET_KEY.test(key) && !SECRET_TEXT.test(`${key} ${value}`)) return;
  throw new UsageError(
    `${source}: this looks like a token, and settings files get committed.`,
    'Remove the line and keep the token in the environment. If it was ever pushed, revoke it.',
  );
}

/** The table's entry for a typed key with the key's proper spelling, or a warning. */
function identify(typed: string): { name: string; definition: SettingKey<unknown> } | string | undefined {
  const family = Object.keys(TABLE).find((name) => name.endsWith('>') && typed.startsWith(familyOf(name)));
  const member = family && typed.slice(familyOf(family).length);
  const role = family?.endsWith('<role>') && member !== undefined ? roleName(member) : undefined;
  const name = family ? familyOf(family) + (role ?? member) : typed;
  if (TOLERATED.has(name)) return undefined;
  if (role !== undefined && !roleNames().includes(role)) return `unknown role "${role}". ${suggest(role, roleNames())}`;
  const definition = Object.hasOwn(TABLE, family ?? typed) && TABLE[family ?? typed];
  if (definition) return { name, definition };
  const guess = nearest(typed, Object.keys(TABLE));
  return `unknown setting "${typed}".${guess ? ` Did you mean "${guess}"?` : ''}`;
}

/** Reads the user's checkout and home, never a worktree. A bad value is an error; an unknown key is a warning. */
export function loadSettings(repo: Repo | undefined): Settings {
  const values = new Map<string, { value: unknown; source: string }>();
  const proposals: Proposal[] = [];
  const warnings: string[] = [];
  const confirmed = repo ? confirmedValues(repo) : {};

  for (const line of readSettingLines(repo)) {
    refuseSecret(line);
    const known = identify(line.key);
    if (typeof known === 'string') warnings.push(`${line.source}: ${known}`);
    if (typeof known !== 'object') continue;
    const { name, definition } = known;
    const value = parseValue(definition, line);
    if (values.has(name)) continue;
    const trust = line.personal ? 'project' : definition.trust;
    if (trust === 'project' || (trust === 'confirmed' && confirmed[name] === line.value)) {
      values.set(name, { value, source: line.source });
    } else if (trust === 'personal') {
      warnings.push(`${line.source}: "${name}" is ignored here. Only your own ~/.kairos-cfg/config can set it.`);
    } else if (!proposals.some(({ key }) => key === name)) {
      proposals.push({ key: name, value: line.value, source: line.source });
    }
  }

  const entry = (name: KeyName, member = '') => values.get(familyOf(name) + member);
  return {
    get: <Name extends KeyName>(name: Name, member?: string) =>
      (entry(name, member)?.value ?? KEYS[name].fallback) as ValueOf<Name>,
    source: (name, member) => entry(name, member)?.source,
    members: (name) =>
      [...values.keys()].flatMap((set) => (set.startsWith(familyOf(name)) ? set.slice(familyOf(name).length) : [])),
    proposals,
    warnings,
  };
}

function parseValue(definition: SettingKey<unknown>, line: SourcedLine): unknown {
  try {
    return definition.parse(line.value);
  } catch (error) {
    throw new UsageError(`${line.source}: ${line.key}: ${messageOf(error)}`, 'Correct the line, then try again.');
  }
}
