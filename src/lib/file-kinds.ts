import { isTestPath } from './test-paths.ts';

/** What the documentation role may write. */
export const DOC_GLOBS = [
  '**/*.{md,mdx,rst,adoc}',
  '**/{README,CHANGELOG,CHANGES,NEWS}{,.txt}',
  '**/{openapi,swagger}.{json,yaml,yml}',
];

/** Markdown that instructs agents. It does not count as documentation. */
export const INSTRUCTION_GLOBS = ['**/{CLAUDE,AGENTS}.md', '.claude/**', '.kairos-cfg/**'];

const DOC = /\.(mdx?|rst|adoc)$|(^|\/)(README|CHANGELOG|CHANGES|NEWS|LICEN[CS]E)(\.txt)?$/i;
const MANIFEST =
  /(^|\/)(package\.json|pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.txt|Pipfile|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|Gemfile|composer\.json|[^/]+\.csproj)$/;
const LOCKFILE = /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|[^/]+\.lockb?)$/;

const RELEASE_KINDS: Record<string, RegExp> = {
  'a migration': /(^|\/)(migrations?|migrate|alembic|flyway|liquibase)\/|\.sql$/i,
  'an infrastructure, deploy or CI file':
    /(^|\/)(Dockerfile[^/]*|(docker-)?compose[^/]*\.ya?ml|Jenkinsfile|Procfile|\.gitlab-ci\.yml|bitbucket-pipelines\.yml|serverless\.ya?ml|fly\.toml)$|\.(tf|tfvars|bicep)$|(^|\/)(\.github\/workflows|\.circleci|\.ci|k8s|helm|terraform|infra|deploy)\//i,
  'an environment or config template':
    /(^|\/)\.env\.[^/]+$|\.(example|sample|template)(\.(ya?ml|json|toml|ini|env|conf))?$|(^|\/)appsettings[^/]*\.json$/i,
  'a manifest': MANIFEST,
  'a lockfile': LOCKFILE,
};

export const isDocPath = (path: string): boolean => DOC.test(path) && !isTestPath(path);

export const isProductionPath = (path: string): boolean => !isTestPath(path) && !DOC.test(path) && !LOCKFILE.test(path);

export const isDependencyFile = (path: string): boolean => MANIFEST.test(path) || LOCKFILE.test(path);

/** Why a change needs a release plan, if it does. */
export function releaseConcern(paths: string[]): string | undefined {
  for (const [kind, pattern] of Object.entries(RELEASE_KINDS)) {
    const path = paths.find((candidate) => !isTestPath(candidate) && pattern.test(candidate));
    if (path) return `${kind} changed (${path})`;
  }
  return undefined;
}

const SENSITIVE: Record<string, RegExp> = {
  auth: /\b(auth|authn|authz|authentication|authorization|oauth|login|sessions?|permissions?|rbac|acl|jwt|passwords?)\b/,
  integrations: /\b(webhooks?|integrations?|payments?)\b/,
};

/** The sensitive domains that written files point to, for when no architect has named them. */
export function sensitiveDomains(paths: string[]): string[] {
  const words = paths
    .filter(isProductionPath)
    .join(' ')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replaceAll('_', ' ')
    .toLowerCase();
  return Object.entries(SENSITIVE).flatMap(([domain, pattern]) => (pattern.test(words) ? domain : []));
}
