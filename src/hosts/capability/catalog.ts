import { UsageError } from '../../errors.ts';
import { loadContract } from '../../roles/contract.ts';
import { roleNames } from '../../roles/names.ts';
import { splitFrontmatter } from '../../rules/markdown.ts';
import { suggest } from '../../rules/nearest.ts';
import { list, yesNo } from '../../settings/key.ts';
import type { Settings } from '../../settings/settings.ts';
import type { Repo } from '../../workspace/repo.ts';
import type { Needs } from '../admission.ts';
import { claudeAdapter, fieldsOf, skillAdapter } from '../profile/adapters.ts';
import { CONTRACTS_FOLDER, capabilityNames, defaultMode } from '../profile/capabilities.ts';
import { loadProfile, type ProfileRow } from '../profile/profile.ts';
import { readRepoFile } from '../profile/repo-file.ts';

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

/** SoTOHE keeps permissions in the adapters. A contract's own front matter comes first. */
function permissions(repo: Repo, role: string, fields: Map<string, string>, ours: Needs) {
  const tools = list(
    claudeAdapter(repo, role)
      ?.fields.get('tools')
      ?.replace(/[[\]"']/g, '') ?? '',
  );
  const skill = skillAdapter(repo, role)?.fields;
  const granted = {
    writes:
      tools.includes('Edit') ||
      tools.includes('Write') ||
      skill?.get('sandbox') === 'workspace-write' ||
      skill?.get('grok-sandbox') === 'workspace',
    commands: skill !== undefined || tools.some((tool) => tool.startsWith('Bash')),
  };
  const may = (key: keyof typeof granted) => {
    const value = fields.get(key);
    if (value && !/^(yes|no|true|false)$/i.test(value))
      throw new UsageError(`${CONTRACTS_FOLDER}/${role}.md: "${key}: ${value}" must be yes or no.`);
    return value ? yesNo(value) : granted[key] || ours[key];
  };
  return { writes: may('writes'), commands: may('commands') };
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
  if (own === undefined) return { ...loadContract(role, repo), mode };
  const { head, body } = splitFrontmatter(own);
  if (!body) throw new UsageError(`${path} is empty.`, 'Write the contract, or delete the file.');
  const ours = roleNames().includes(role) ? loadContract(role) : READER;
  const fields = fieldsOf(head);
  return {
    role,
    mode,
    text: `Role: ${role}\n\n${body}`,
    model: (ours === READER && fields.get('model')) || ours.model,
    effort: (ours === READER && fields.get('effort')) || ours.effort,
    ...permissions(repo, role, fields, ours),
  };
}
