import type { CiService } from '../../app/ci/workflows.ts';
import { install as installFor, type InstallOptions } from '../../app/install.ts';
import type { EditorName } from '../../editor/names.ts';
import { askYes, hasTerminal } from '../terminal/ask.ts';

export const install = (options: InstallOptions, host: EditorName | CiService) =>
  installFor(host, { ...options, askYes: hasTerminal() ? askYes : undefined });
