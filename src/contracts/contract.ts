import { join } from 'node:path';
import { readFromCheckout } from '../workspace/checkout-file.ts';
import { UsageError } from '../lib/errors.ts';
import { readText } from '../lib/files.ts';
import { packageRoot } from '../lib/paths.ts';
import { splitFrontmatter } from '../lib/markdown.ts';
import { suggest } from '../lib/nearest.ts';
import { list } from '../settings/key.ts';
import { parseSettingLines } from '../settings/lines.ts';
import type { Repo } from '../lib/repo.ts';
import { ROLES_DIRECTORY, roleNames } from '../settings/roles.ts';

export interface Contract {
  role: string;
  description: string;
  model: string;
  /** For the fast tier, where no profile names one. */
  fastModel?: string;
  effort: string;
  /** Whether it may change files at all. Which ones is up to each call. */
  writes: boolean;
  commands: boolean;
  skills: string[];
  /**
   * Which calls continue one conversation: `own` for all of the role's, `none`, or a name that several roles share.
   * By default a writer's calls do, and a reader's within one phase.
   */
  conversation?: string;
  /** The prompt: the role's name, its own text, its checklists, and the project's additions. */
  text: string;
}

export const SKILLS_DIRECTORY = join(packageRoot, 'skills');

/** Checklists that bear only on some changes. */
const TOPICS_OF_SKILL: Record<string, string[]> = {
  'contract-checklist': ['api', 'db', 'integrations'],
  'migration-safety': ['db'],
  'threat-model': ['api', 'db', 'auth', 'integrations', 'frontend'],
};

const bodyOf = (text: string | undefined) => splitFrontmatter(text ?? '').body;

const STAGE = /^\*\*(plan|red|green|refactor|implement|fix)\.\*\* /;

/** A contract without its paragraphs for other stages, each of which starts with its task's name in bold. */
export const contractForTask = (text: string, task: string): string =>
  text
    .split('\n\n')
    .filter((paragraph) => (STAGE.exec(paragraph)?.[1] ?? task) === task)
    .join('\n\n');

/** What every role is told first. */
export const sharedContract = (): string => bodyOf(readText(join(ROLES_DIRECTORY, '_shared.md')));

/**
 * A project replaces a role's text with `.kairos-cfg/roles/<role>.md`, and adds to it with `<role>.extend.md`.
 * What the role may do always comes from the package, since a repo's files are not trusted.
 */
export function loadContract(role: string, repo?: Repo, topics?: string[]): Contract {
  if (!roleNames().includes(role)) throw new UsageError(`There is no role "${role}".`, suggest(role, roleNames()));
  const { head, body } = splitFrontmatter(readText(join(ROLES_DIRECTORY, `${role}.md`)) ?? '');
  const fields = new Map(parseSettingLines(head).lines.map(({ key, value }) => [key, value]));
  const skills = list(fields.get('skills') ?? '').filter(
    (skill) => !topics || (TOPICS_OF_SKILL[skill]?.some((topic) => topics.includes(topic)) ?? true),
  );
  const fromProject = (suffix: string) => {
    const read = (name: string) => repo && readFromCheckout(repo, `.kairos-cfg/roles/${name}${suffix}`);
    return bodyOf(read(role) ?? read(`${role}-agent`));
  };
  const parts = [
    `Role: ${role}`,
    fromProject('.md') || body,
    ...skills.map((skill) => bodyOf(readText(join(SKILLS_DIRECTORY, skill, 'SKILL.md')))),
    fromProject('.extend.md'),
  ];
  return {
    role,
    description: fields.get('description') ?? '',
    model: fields.get('model') ?? 'sonnet',
    fastModel: fields.get('fast-model'),
    effort: fields.get('effort') ?? 'medium',
    writes: fields.get('writes') === 'yes',
    commands: fields.get('commands') === 'yes',
    skills,
    conversation: fields.get('conversation') ?? (skills.includes('judging') ? 'none' : undefined),
    text: parts.filter(Boolean).join('\n\n'),
  };
}
