import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../lib/errors.ts';
import { isFile, isPresent, placeFile, realPath, staysWithin } from '../disk.ts';
import type { Slot } from './slot.ts';

/** File names may differ in case and still be one file. */
export function isEnvFile({ context }: Slot, path: string): boolean {
  return context.settings.get('env-files').some((file) => file.toLowerCase() === path.toLowerCase());
}

export function placeEnvFiles({ context: { repo, settings }, path }: Slot): void {
  for (const file of settings.get('env-files')) {
    const [source, target] = [join(repo.root, file), join(path, file)];
    // A team shares the setting, and not everyone has every file. A link that the repo holds may lead anywhere.
    if (!existsSync(source) || (isPresent(target) && !isFile(target))) continue;
    if (!isFile(realPath(source))) {
      throw new UsageError(
        `${settings.source('env-files')}: "${file}" is not a file.`,
        'Name each file, such as .env.',
      );
    }
    const content = readFileSync(source);
    if (!isFile(target) || !content.equals(readFileSync(target))) placeFile(path, file, content, 0o600);
  }
}

export function removeEnvFiles({ context, path }: Slot): void {
  for (const file of context.settings.get('env-files')) {
    if (staysWithin(path, file) && isFile(join(path, file))) rmSync(join(path, file));
  }
}
