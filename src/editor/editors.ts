import { claudeFormat } from './formats/claude.ts';
import { codex } from './formats/codex.ts';
import { opencode } from './formats/opencode.ts';
import { cursor, jetbrains, kimi, vscode } from './formats/others.ts';
import type { Editor } from './formats/types.ts';
import type { EditorName } from './names.ts';

export const EDITORS: Record<EditorName, Editor> = {
  claude: claudeFormat('copy'),
  opencode,
  kimi,
  cursor,
  vscode,
  jetbrains,
  codex,
};
