import { UsageError } from '../../lib/errors.ts';
import { splitFrontmatter } from '../../lib/markdown.ts';
import { parseSettingLines } from '../../settings/lines.ts';
import type { Repo } from '../../lib/repo.ts';
import type { Route } from '../../engine/host.ts';
import { readRepoFile } from './repo-file.ts';

/** A file through which a host's own user interface reaches a capability. */
export interface Adapter {
  path: string;
  fields: Map<string, string>;
}

const claudeAdapterPath = (role: string) => `.claude/agents/${role}.md`;
const skillAdapterPath = (role: string) => `.agents/skills/${role}/SKILL.md`;

/**
 * A file's body, and the top-level keys of its front matter. A list's items join their key's line, and other lines that
 * are indented further than the first are left out.
 */
export function readFrontmatter(text: string): { fields: Map<string, string>; body: string } {
  const { head, body } = splitFrontmatter(text.replace(/\r\n?/g, '\n').trimStart());
  const margin = new RegExp(`^${/^\n*([ \t]*)/.exec(head)?.[1]}`, 'gm');
  const { lines } = parseSettingLines(
    head
      .replace(margin, '')
      .replace(/\n[ \t]*- +/g, ' ')
      .replace(/^[ \t].*/gm, ''),
  );
  return { fields: new Map(lines.map(({ key, value }) => [key, value])), body };
}

function readAdapter(repo: Repo, path: string): Adapter | undefined {
  const text = readRepoFile(repo, path);
  return text === undefined ? undefined : { path, fields: readFrontmatter(text).fields };
}

export const claudeAdapter = (repo: Repo, role: string) => readAdapter(repo, claudeAdapterPath(role));
export const skillAdapter = (repo: Repo, role: string) => readAdapter(repo, skillAdapterPath(role));

function requireFields({ path, fields }: Adapter, expected: Record<string, string>, route: Route): void {
  for (const [key, value] of Object.entries(expected)) {
    const found = fields.get(key);
    if (found === value) continue;
    throw new UsageError(
      `${path} has ${found ? `"${key}: ${found}"` : `no ${key}`}, but ${route.role} is routed to ${route.model} at ${route.effort} effort (${route.source}).`,
      `Write "${key}: ${value}" in that file, or change the routing.`,
    );
  }
}

/** Inside a host the adapter sets the model and the effort, so it must agree with the route. */
export function refuseDrift(repo: Repo, role: string, route: Route): void {
  const { provider, model, effort } = route;
  const adapter = provider === 'claude' ? claudeAdapter(repo, role) : skillAdapter(repo, role);
  if (!adapter) return;
  const declared = Object.entries({ model, effort }).filter(
    ([key]) => provider === 'claude' || adapter.fields.has(key),
  );
  requireFields(adapter, { name: role, ...Object.fromEntries(declared) }, route);
}

const UNCONFINED = [
  'off',
  'devbox',
  'workspace-write',
  'danger-full-access',
  'dangerously-bypass-approvals-and-sandbox',
];

export function admitGrok(repo: Repo, route: Route, writes: boolean): void {
  const { role = '', sandbox = '' } = route;
  const path = skillAdapterPath(role);
  const fix = `In the front matter of ${path}, write: grok-sandbox: ${writes ? 'workspace' : 'read-only'}`;
  if (!sandbox) throw new UsageError(`${role} is routed to Grok, and declares no grok-sandbox.`, fix);
  if (
    UNCONFINED.includes(sandbox.toLowerCase()) ||
    !/^\w[\w.-]*$/.test(sandbox) ||
    /^(null|none|false)$/i.test(sandbox)
  ) {
    throw new UsageError(`${path}: "${sandbox}" is not admitted as a grok-sandbox.`, fix);
  }
  if (writes && sandbox === 'read-only')
    throw new UsageError(`${role} has to write, and ${path} makes it read-only.`, fix);
  refuseDrift(repo, role, route);
}
