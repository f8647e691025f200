import { join, relative } from 'node:path';
import { EDITORS } from '../editor/editors.ts';
import { claudeFormat, claudeSettingsPath } from '../editor/formats/claude.ts';
import { rootOf } from '../editor/formats/shared.ts';
import type { Place } from '../editor/formats/types.ts';
import { generateFiles, launchFor } from '../editor/generate.ts';
import { applyChange, differenceOf } from '../editor/install/apply.ts';
import { checkHookEntries } from '../editor/install/check-hook.ts';
import { jsonValue } from '../editor/install/json-entry.ts';
import { type Change, entryChanges, fileChange, fileChanges, requireInside } from '../editor/install/plan.ts';
import {
  hasPlugin,
  installPlugin,
  marketplaceOf,
  pluginEntries,
  requireClaude,
  uninstallPlugin,
} from '../editor/install/plugin.ts';
import { marked } from '../editor/mark.ts';
import { type ClaudeLayout, claudeNames, type EditorName, ORCHESTRATOR } from '../editor/names.ts';
import { EXIT, UsageError } from '../lib/errors.ts';
import { listSome, plural } from '../lib/format.ts';
import type { Repo } from '../lib/repo.ts';
import { bold, plain } from '../lib/style.ts';
import { loadSettings } from '../settings/settings.ts';
import { findRepo } from '../workspace/repo.ts';
import { type CiService, watchWorkflow, workflowPath } from './ci/workflows.ts';
import type { Output } from './text/output.ts';

export interface InstallOptions {
  copy?: boolean;
  user?: boolean;
  uninstall?: boolean;
  default?: boolean;
  yes?: boolean;
  check?: boolean;
  remote?: string;
  package?: string;
  /** Absent where nobody can be asked. */
  askYes?: (question: string) => Promise<boolean>;
}

const shown = (place: Place, { path }: Change) => (place ? relative(place.root, path) : path);

function defaultAgent(repo: Repo, layout: ClaudeLayout) {
  const agent = claudeNames(layout).agent(ORCHESTRATOR);
  return jsonValue(claudeSettingsPath(repo), ['agent'], agent, (found) => found === agent);
}

/** Shows what these changes would replace, and gives them back if the person agrees. */
async function agreed(
  place: Place,
  changes: Change[],
  question: string,
  { yes, askYes }: InstallOptions,
): Promise<Change[]> {
  if (changes.length === 0) return [];
  for (const change of changes)
    process.stderr.write(`${bold(shown(place, change))}\n${plain(await differenceOf(change))}\n\n`);
  return yes || (await askYes?.(question)) ? changes : [];
}

async function carryOut(place: Place, changes: Change[], options: InstallOptions): Promise<Change[]> {
  const of = (...kinds: Change['kind'][]) => changes.filter(({ kind }) => kinds.includes(kind));
  requireInside(place, changes);
  const foreign = options.askYes && !options.yes ? of('foreign') : [];
  const made = [
    ...of('add', 'remove'),
    ...(await agreed(place, of('update'), 'Make these changes?', options)),
    ...(await agreed(place, foreign, 'Kairos did not write these files. Replace them?', options)),
  ];
  for (const change of made) applyChange(change, rootOf(place));
  return made;
}

async function offerDefault(repo: Repo, layout: ClaudeLayout, options: InstallOptions): Promise<Change[]> {
  const changes = entryChanges([defaultAgent(repo, layout)], 'add');
  const question = 'Make the orchestrator the default agent here, for you alone (.claude/settings.local.json)?';
  const asks = changes.length > 0 && !options.yes && !options.user;
  return options.default || (asks && (await options.askYes?.(question))) ? changes : [];
}

function plannedFiles(host: EditorName, place: Place, { uninstall }: InstallOptions): Change[] {
  const editor = EDITORS[host];
  const entries = editor.entries(place, launchFor(host, { portable: place !== undefined }));
  return [
    ...fileChanges(editor.folder(place), uninstall ? {} : generateFiles(editor, place)),
    ...entryChanges(entries, uninstall ? 'remove' : 'add'),
  ];
}

function report(place: Place, planned: Change[], made: Change[]) {
  const paths = (changes: Change[]) => [...new Set(changes.map((change) => shown(place, change)))];
  const left = (kind: Change['kind']) =>
    paths(planned.filter((change) => change.kind === kind && !made.includes(change)));
  const files = {
    written: paths(made.filter(({ after }) => after !== undefined)),
    removed: paths(made.filter(({ after }) => after === undefined)),
    kept: [...left('edited'), ...left('foreign')],
    unconfirmed: left('update'),
  };
  const line = (title: string, list: string[], most: number, advice = '') =>
    list.length > 0 ? [`${title} ${plural(list.length, 'file')}: ${listSome(list, most)}.${advice}`] : [];
  const lines = [
    ...line('Wrote', files.written, 2),
    ...line('Removed', files.removed, 2),
    ...line('Kept your own', files.kept, 30),
    ...line('Did not replace', files.unconfirmed, 30, ' To do so, add --yes.'),
  ];
  return { files, lines };
}

/** `next` says what the person does afterwards. */
function outputOf(
  { files, lines }: ReturnType<typeof report>,
  facts: object,
  { uninstall }: InstallOptions,
  next: string[],
): Output {
  if (lines.length === 0) lines.push(uninstall ? 'There was nothing to remove.' : 'Everything is up to date.');
  return {
    json: { ...facts, ...files },
    text: [...lines, ...(uninstall ? [] : next)].join('\n'),
    exitCode: files.unconfirmed.length > 0 ? EXIT.waiting : EXIT.ok,
  };
}

/** Makes a few changes that need no plugin. */
const installAlone = async (host: string, place: Place, planned: Change[], options: InstallOptions, next: string[]) =>
  outputOf(report(place, planned, await carryOut(place, planned, options)), { host }, options, next);

async function installWorkflow(service: CiService, options: InstallOptions): Promise<Output> {
  const repo = await findRepo();
  const path = join(repo.root, workflowPath(service));
  if (options.uninstall) {
    const removal = fileChange(path, undefined).filter(({ before }) => before);
    return installAlone(service, repo, removal, options, []);
  }
  const { text, steps } = watchWorkflow(service, { ...options, label: loadSettings(repo).get('watch-label') });
  return installAlone(service, repo, fileChange(path, marked(text)), options, [
    'Before you commit it:',
    ...steps.map((step) => `- ${step}`),
  ]);
}

async function installCheckHook(options: InstallOptions): Promise<Output> {
  const place = options.user ? undefined : await findRepo();
  const planned = entryChanges(checkHookEntries(place), options.uninstall ? 'remove' : 'add');
  return installAlone('claude', place, planned, options, [
    'Each new Claude Code session runs kairos check on its changes before it stops.',
  ]);
}

export async function install(host: EditorName | CiService, options: InstallOptions): Promise<Output> {
  const isCi = host === 'github' || host === 'gitlab';
  const owners = {
    copy: host === 'claude',
    default: host === 'claude',
    check: host === 'claude',
    remote: isCi,
    package: isCi,
    user: !isCi,
  };
  const misplaced = Object.entries(owners).find(([name, fits]) => !fits && options[name as keyof typeof owners]);
  if (misplaced) throw new UsageError(`--${misplaced[0]} does not go with ${host}.`, `Run: kairos install ${host}`);
  if (isCi) return installWorkflow(host, options);
  if (options.check) return installCheckHook(options);
  const repo = await (options.user && !options.default ? findRepo().catch(() => undefined) : findRepo());
  const place = options.user ? undefined : repo;
  const layout = options.copy ? 'copy' : 'plugin';
  const asPlugin = host === 'claude' && !options.copy;
  const { label, howToStart } = asPlugin ? claudeFormat(layout) : EDITORS[host];

  if (asPlugin && !options.uninstall) requireClaude();
  const planned = asPlugin
    ? entryChanges(pluginEntries(place), options.uninstall ? 'remove' : 'add')
    : plannedFiles(host, place, options);
  const made = await carryOut(place, planned, options);
  const plugin = asPlugin && (!options.uninstall || hasPlugin(place)) ? marketplaceOf(place) : undefined;
  if (plugin) await (options.uninstall ? uninstallPlugin(place) : installPlugin(place));
  if (host === 'claude' && repo) {
    const changes = options.uninstall
      ? entryChanges([defaultAgent(repo, layout)], 'remove')
      : await offerDefault(repo, layout, options);
    planned.push(...changes);
    made.push(...(await carryOut(repo, changes, options)));
  }

  const outcome = report(place, planned, made);
  if (plugin)
    outcome.lines.unshift(
      `${options.uninstall ? 'Removed' : 'Installed'} the plugins kairos and track, from the marketplace ${plugin.name}.`,
    );
  const next = `Restart ${label} if it is open. To begin: ${howToStart}`;
  return outputOf(outcome, { host, marketplace: plugin }, options, [next]);
}
