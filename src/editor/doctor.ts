import { basename, join, relative } from 'node:path';
import { readText } from '../lib/files.ts';
import { listSome } from '../lib/format.ts';
import type { Repo } from '../lib/repo.ts';
import { EDITORS } from './editors.ts';
import { claudeSettingsPath } from './formats/claude.ts';
import { rootOf } from './formats/shared.ts';
import type { Place } from './formats/types.ts';
import { generateFiles, launchFor } from './generate.ts';
import { valueAt } from './install/json-entry.ts';
import { type Change, entryChanges, fileChanges, isInstalled } from './install/plan.ts';
import { hasPlugin, stalePluginFiles } from './install/plugin.ts';
import { markOf } from './mark.ts';
import { EDITOR_NAMES, type EditorName } from './names.ts';

const FORCE = 'CLAUDE_CODE_SUBAGENT_MODEL_FORCE';

/** An edited copy is out of date only if what it was made from has changed. */
const isStale = ({ kind, before = '', after = '' }: Change) =>
  kind !== 'foreign' && (kind !== 'edited' || markOf(before)?.hash !== markOf(after)?.hash);

const mismatch = (paths: string[], advice: string) =>
  paths.length > 0 ? [`out of step with the routing or this version of Kairos: ${listSome(paths)}. ${advice}`] : [];

function staleFiles(name: EditorName, place: Place): string[] {
  const editor = EDITORS[name];
  if (!isInstalled(editor, place)) return [];
  const changes = [
    ...fileChanges(editor.folder(place), generateFiles(editor, place)),
    ...entryChanges(editor.entries(place, launchFor(name, { portable: place !== undefined })), 'add'),
  ].filter(isStale);
  const paths = (edited: boolean) =>
    changes.flatMap(({ path, kind }) => ((kind === 'edited') === edited ? relative(rootOf(place), path) : []));
  const command = `kairos install ${name}${name === 'claude' ? ' --copy' : ''}${place ? '' : ' --user'}`;
  return [
    ...mismatch(paths(false), `Run: ${command}`),
    ...mismatch(paths(true), `Edited copies are kept; for a new one, remove it and run: ${command}`),
  ];
}

function stalePlugin(place: Place): string[] {
  const stale = hasPlugin(place) ? stalePluginFiles(place).map((path) => `the plugin's ${basename(path)}`) : [];
  return mismatch(stale, `Run: kairos install claude${place ? '' : ' --user'}`);
}

function forcedModel(repo: Repo): string[] {
  const files = [claudeSettingsPath(undefined), join(repo.root, '.claude/settings.json'), claudeSettingsPath(repo)];
  const values = [
    ['your environment', process.env[FORCE]],
    ...files.map((path) => [path, valueAt(path, readText(path) ?? '', ['env', FORCE])]),
  ];
  return values.flatMap(([where, value]) =>
    /^(1|true|yes|on)$/i.test(String(value))
      ? `${FORCE} in ${String(where)} puts every agent inside Claude Code on one model, whatever its routing. Remove it.`
      : [],
  );
}

/** The editors that Kairos is installed in, for this project or for all. */
export function installedEditors(repo: Repo): EditorName[] {
  const isIn = (name: EditorName, place: Place) =>
    isInstalled(EDITORS[name], place) || (name === 'claude' && hasPlugin(place));
  return EDITOR_NAMES.filter((name) => isIn(name, repo) || isIn(name, undefined));
}

export async function editorProblems(repo: Repo): Promise<string[]> {
  const places = [repo, undefined];
  return [
    ...places.flatMap(stalePlugin),
    ...places.flatMap((place) => EDITOR_NAMES.flatMap((name) => staleFiles(name, place))),
    ...forcedModel(repo),
  ];
}
