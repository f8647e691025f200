import { messageOf, UsageError } from '../../lib/errors.ts';
import { loadContract } from '../../contracts/contract.ts';
import { roleNames } from '../../settings/roles.ts';
import { suggest } from '../../lib/nearest.ts';
import { list, yesNo } from '../../settings/key.ts';
import { KEYS } from '../../settings/keys/index.ts';
import type { Settings } from '../../settings/settings.ts';
import type { Repo } from '../../lib/repo.ts';
import type { Needs } from '../admission.ts';
import { claudeAdapter, readFrontmatter, skillAdapter } from './adapters.ts';
import { CONTRACTS_FOLDER, capabilityNames, defaultMode, ORCHESTRATOR } from './capabilities.ts';
import { loadProfile, type ProfileRow } from './profile.ts';
import { readRepoFile } from './repo-file.ts';
import { EFFORTS } from '../providers.ts';

/** A role as `capability` sees it: one of ours, or a contract of the project's own. */
export interface Capability {
  role: string;
  text: string;
  model: string;
  effort: string;
  writes: boolean;
  commands: boolean;
  mode: ProfileRow['mode'];
}

const READER = { model: 'sonnet', effort: 'medium', writes: false, commands: false };

function effortName(value: string): string {
  const effort = EFFORTS.find((each) => each === value.toLowerCase());
  if (!effort) throw new UsageError(`"${value}" is no effort. ${suggest(value.toLowerCase(), EFFORTS)}`);
  return effort;
}

const CONTRACT_KEYS = new Map<string, (value: string) => string | boolean>([
  ['model', (value) => KEYS['model.<role>'].parse(value) ?? ''],
  ['effort', effortName],
  ['writes', yesNo],
  ['commands', yesNo],
  ['name', String],
  ['description', String],
]);

/** Reads a contract's front matter. An invalid line is an error, so that a default never applies unnoticed. */
function readContract(path: string, text: string): Partial<typeof READER> & { body: string } {
  const { fields, body } = readFrontmatter(text);
  if (!body) throw new UsageError(`${path} is empty.`, 'Write the contract, or delete the file.');
  if (fields.size === 0 && /^---\s+[\w-]+:/.test(body))
    throw new UsageError(`${path}: its front matter has no end.`, 'Close it with a line of ---.');
  const values = [...fields].map(([key, value]) => {
    const parse = CONTRACT_KEYS.get(key);
    if (!parse) throw new UsageError(`${path}: unknown key "${key}". ${suggest(key, [...CONTRACT_KEYS.keys()])}`);
    try {
      return [key, value ? parse(value) : undefined];
    } catch (error) {
      throw new UsageError(`${path}: ${key}: ${messageOf(error)}`);
    }
  });
  return { ...Object.fromEntries(values), body };
}

/** Reads a capability's permissions from its adapter files, where SoTOHE keeps them. */
function grantedByAdapters(repo: Repo, role: string): Needs {
  const tools = list(
    claudeAdapter(repo, role)
      ?.fields.get('tools')
      ?.replace(/[[\]"']/g, '') ?? '',
  );
  const skill = skillAdapter(repo, role)?.fields;
  return {
    writes:
      tools.includes('Edit') ||
      tools.includes('Write') ||
      skill?.get('sandbox') === 'workspace-write' ||
      skill?.get('grok-sandbox') === 'workspace',
    commands: skill !== undefined || tools.some((tool) => tool.startsWith('Bash')),
  };
}

/** A project may let its own contract write: the work is sandboxed, and goes only to a branch. */
export function loadCapability(role: string, { repo, settings }: { repo: Repo; settings: Settings }): Capability {
  const names = capabilityNames(repo);
  if (!names.includes(role)) {
    throw new UsageError(
      `There is no capability "${role}". ${suggest(role, names)}`,
      `A project's own go in ${CONTRACTS_FOLDER}/<name>.md.`,
    );
  }
  const mode = loadProfile(repo, settings).get(role)?.mode ?? defaultMode(role);
  const path = `${CONTRACTS_FOLDER}/${role}.md`;
  const own = readRepoFile(repo, path);
  if (own === undefined && role === ORCHESTRATOR)
    return { ...READER, role, mode: 'typed-pipeline', text: '', model: 'opus', effort: 'high' };
  if (own === undefined) return { ...loadContract(role, repo), mode };
  const { body, model, effort, writes, commands } = readContract(path, own);
  const ours = roleNames().includes(role) ? loadContract(role) : READER;
  const granted = grantedByAdapters(repo, role);
  return {
    role,
    mode,
    text: `Role: ${role}\n\n${body}`,
    model: (ours === READER && model) || ours.model,
    effort: (ours === READER && effort) || ours.effort,
    writes: writes ?? (granted.writes || ours.writes),
    commands: commands ?? (granted.commands || ours.commands),
  };
}
