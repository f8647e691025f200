import { addedLines, type Change } from '../change/change.ts';
import type { Draft } from '../findings.ts';
import { pathMatcher } from '../test-names.ts';

export function outOfScope({ files }: Change, allow: string[] | undefined): Draft[] {
  if (!allow) return [];
  const isAllowed = pathMatcher(allow);
  return files
    .filter(({ path }) => !isAllowed(path))
    .map((file) => {
      const verb = file.after === undefined ? 'deleted' : file.before === undefined ? 'added' : 'changed';
      const [line = 1] = addedLines(file).keys();
      const evidence = `This file was ${verb}, and only these may change: ${allow.join(', ') || 'none'}.`;
      return { kind: 'out-of-scope', file: file.path, line, subject: '(scope)', evidence };
    });
}
