import { addedLines, removedLines } from '../../change/change.ts';
import type { TestSide } from '../../change/test-side.ts';
import { isSuiteFile } from '../../checks/narrow.ts';
import { wordsIn } from '../../syntax/expressions.ts';
import type { Audit } from './audit.ts';

const IMPORT =
  /^(import .+ from ["'][^"']+["'];?|(from [\w.]+ )?import [\w., ]+|const [\w{}, ]+ = require\([^()]+\);?|use [\w:{}, *]+;|import (static )?[\w.*]+;|import (\(|"[\w./-]+")|"[\w./-]+"|package [\w.]+;?)$/;
const FRAME =
  /^([)}\];]+|describe\((["'`]).*\2, (\(\) =>|function ?\(\)) \{|class (Test\w*|\w+\([\w.]*TestCase\)):|(\/\/|# ).*)$/;
const REACHES_OUT =
  /mock|patch|spy|stub|global|environ|\.env|[sS]etenv|exit|only|(^|[{})])[A-Za-z_][\w.]*(\.\w+|\[.*?\])=(?!=)|[{})][A-Z]\w*=(?!=)/;

const moduleOf = (line: string) => /["'](.+)["']|^from (\S+)|^use ([\w:]+)::/.exec(line)?.slice(1).join('') ?? line;

/**
 * Whether the change only adds self-contained tests. The old ones then ran as they were in the change's own run, and
 * replaying them would show nothing new.
 */
export function onlyAddsTests({ change, reading }: Audit, { edits, config }: TestSide): boolean {
  if (config.length > 0 || reading.removed.length > 0) return false;
  const titles = reading.after.filter(({ title }) => title).map(({ file, title }) => `${file}\0${title}`);
  if (new Set(titles).size < titles.length || reading.added.some(({ shape }) => REACHES_OUT.test(shape))) return false;
  return change.files
    .filter(({ path }) => edits.has(path))
    .every((file) => {
      const own = reading.added.filter((test) => test.file === file.path);
      if (!isSuiteFile(file.path) || file.after === undefined || own.length === 0) return false;
      const lines = file.after
        .split('\n')
        .map((text, index) => (own.some(({ line, endLine }) => index + 1 >= line && index < endLine) ? '' : text));
      const rest = { ...file, after: lines.join('\n') };
      const [added, removed] = [[...addedLines(rest).values()], [...removedLines(rest).values()]];
      const known = new Set(
        wordsIn(file.before ?? '').filter((word) => !/^(import|from|const|require|use|static|js|ts)$/.test(word)),
      );
      const isWidened = (old: string, now: string) =>
        moduleOf(old) === moduleOf(now) && wordsIn(old).every((word) => wordsIn(now).includes(word));
      // An import must not give an old name a new meaning.
      const isHarmlessImport = (now: string) =>
        IMPORT.test(now) &&
        (removed.some((old) => isWidened(old, now)) ||
          !wordsIn(now.replace(/["'].*["']|^from \S+/, '')).some((word) => known.has(word)));
      return (
        removed.every((old) => IMPORT.test(old) && added.some((now) => isWidened(old, now))) &&
        added.every((now) => isHarmlessImport(now) || (FRAME.test(now) && !/go:build|\+build/.test(now)))
      );
    });
}
