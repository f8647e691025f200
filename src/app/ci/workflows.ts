import { UsageError } from '../../lib/errors.ts';

export type CiService = 'github' | 'gitlab';

export interface WorkflowOptions {
  /** The private repo for the state: its path on the same server, or an https address. */
  remote?: string;
  /** Where Kairos is installed from. Without it, the workflow reads the variable KAIROS_PACKAGE. */
  package?: string;
  label: string;
}

const PINNED = '^(git\\+)?https://[^ ]+(#[0-9a-f]{40}|\\.tgz)$';
/** What goes into the file needs no quoting in YAML, in a shell or in an expression. */
const PLAIN = /^[\w.:/#+@-]+$/;

const installSteps = (sudo: string) => [
  `${sudo}apt-get update -qq`,
  `${sudo}apt-get install -y -qq bubblewrap socat ripgrep`,
  `echo "$KAIROS_PACKAGE" | grep -Eq '${PINNED}' || { echo "Set KAIROS_PACKAGE to a git address with its commit, or to a tarball."; exit 1; }`,
  'npm install --prefix "$HOME/kairos" --no-audit --no-fund "$KAIROS_PACKAGE"',
];
const WATCH = '"$HOME/kairos/node_modules/.bin/kairos" watch --once --remote "$KAIROS_STATE"';
const IDENTITY = ['git config --global user.name Kairos', 'git config --global user.email kairos@localhost'];

const indented = (spaces: number, lines: string[]) => lines.map((line) => ' '.repeat(spaces) + line).join('\n');
const expression = (text: string) => `\${{ ${text} }}`;

function github({ remote = '', package: source, label }: WorkflowOptions): string {
  return `name: Kairos
on:
  issues:
    types: [labeled]
  issue_comment:
    types: [created]
  # Review events would run a pull request's own copy of this file, so reviews and CI results are found by schedule.
  schedule:
    - cron: '7,22,37,52 * * * *'
  workflow_dispatch:
# All writes use KAIROS_TOKEN, since a push with the job's own token starts no CI.
permissions:
  contents: read
jobs:
  watch:
    if: >-
      github.event_name == 'schedule' || github.event_name == 'workflow_dispatch' ||
      github.event.label.name == '${label.replaceAll("'", "''")}' || contains(github.event.comment.body, '/kairos')
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    concurrency: kairos-watch
    environment: kairos
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@49933ea5288caeca8642d1e84afbd3f7d6820020 # v4.4.0
        with:
          node-version: 22
      - name: Install Kairos and its sandbox
        env:
          KAIROS_PACKAGE: ${source ?? expression('vars.KAIROS_PACKAGE')}
        run: |
${indented(10, [...installSteps('sudo '), 'sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0'])}
      # Add your project's toolchain here, as in your other workflows.
      - name: Watch
        env:
          ANTHROPIC_API_KEY: ${expression('secrets.ANTHROPIC_API_KEY')}
          GH_TOKEN: ${expression('secrets.KAIROS_TOKEN')}
          GH_ENTERPRISE_TOKEN: ${expression('secrets.KAIROS_TOKEN')}
          KAIROS_STATE: ${remote.includes('://') ? remote : `${expression('github.server_url')}/${remote}.git`}
        run: |
${indented(10, ['export GH_HOST="${GITHUB_SERVER_URL#https://}"', 'gh auth setup-git', ...IDENTITY, WATCH])}
`;
}

function gitlab({ remote = '', package: source }: WorkflowOptions): string {
  const script = [
    ...installSteps(''),
    'git remote set-url origin "$CI_PROJECT_URL.git"',
    `git config --global "credential.$CI_SERVER_URL.helper" '!f() { echo username=kairos; echo "password=$KAIROS_TOKEN"; }; f'`,
    ...IDENTITY,
    `GITLAB_HOST="$CI_SERVER_URL" GITLAB_TOKEN="$KAIROS_TOKEN" ${WATCH}`,
  ];
  return `kairos-watch:
  # The sandbox needs a runner that allows user namespaces. Add your project's toolchain to the image.
  image: node:22.14.0-bookworm
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: kairos-watch
  timeout: 3h
  needs: []
  environment:
    name: kairos
    action: access
  variables:
    GIT_DEPTH: '0'
    KAIROS_STATE: ${remote.includes('://') ? remote : `$CI_SERVER_URL/${remote}.git`}${source ? `\n    KAIROS_PACKAGE: ${source}` : ''}
  script:
    - |
${indented(6, script)}
`;
}

const SECRETS =
  'ANTHROPIC_API_KEY, and KAIROS_TOKEN: the token of an account of its own, for this repo and the state repo';

const WORKFLOWS = {
  github: {
    path: '.github/workflows/kairos.yml',
    write: github,
    steps: [`Create the environment "kairos", limited to the default branch, with the secrets ${SECRETS}.`],
  },
  gitlab: {
    path: '.gitlab/ci/kairos.yml',
    write: gitlab,
    steps: [
      'Add to .gitlab-ci.yml: include: [{ local: .gitlab/ci/kairos.yml }]',
      `Add protected, masked variables for the environment "kairos": ${SECRETS}.`,
      'Add a pipeline schedule on the default branch.',
    ],
  },
};

export const workflowPath = (service: CiService): string => WORKFLOWS[service].path;

/** The CI job that runs `kairos watch --once`, and what a person must do besides. */
export function watchWorkflow(service: CiService, options: WorkflowOptions): { text: string; steps: string[] } {
  const { remote, package: source } = options;
  if (!remote)
    throw new UsageError(
      'A CI job keeps its runs in a git repo, and whoever reads that can read their security reports.',
      `Name an empty, private one: kairos install ${service} --remote OWNER/REPO`,
    );
  if (!PLAIN.test(remote) || !/^(https:\/\/[^@]+|[\w.-]+(\/[\w.-]+)+)$/.test(remote))
    throw new UsageError(`--remote: "${remote}" is neither OWNER/REPO nor an https address without a login.`);
  if (source !== undefined && !(PLAIN.test(source) && new RegExp(PINNED).test(source)))
    throw new UsageError(
      `--package: "${source}" is not pinned.`,
      'Give git+https://HOST/PATH.git#COMMIT, or the address of a .tgz file.',
    );
  const { write, steps } = WORKFLOWS[service];
  const where = source
    ? []
    : ['Set the variable KAIROS_PACKAGE to git+https://HOST/PATH.git#COMMIT, where you got Kairos.'];
  return {
    text: write({ ...options, remote: remote.includes('://') ? remote : remote.replace(/\.git$/, '') }),
    steps: [...steps, ...where],
  };
}
