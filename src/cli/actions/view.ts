import { type Choose, viewArtifact } from '../../app/view.ts';
import { UsageError } from '../../lib/errors.ts';
import { plain } from '../../lib/style.ts';
import type { CommonOptions } from '../command.ts';
import { askLine, hasTerminal } from '../terminal/ask.ts';

const MOST_LISTED = 20;

const choose: Choose = async (what, names) => {
  const lines = names.slice(0, MOST_LISTED).map((name, index) => `${String(index + 1).padStart(3)}  ${plain(name)}\n`);
  process.stderr.write(lines.join(''));
  for (;;) {
    const typed = await askLine(`Which ${what}? Type its number, or a part of its name: `);
    if (typed === undefined) throw new UsageError(`No ${what} was picked.`);
    const numbered = /^[1-9]\d*$/.test(typed) && names[Number(typed) - 1];
    const [first, ...others] = numbered
      ? [numbered]
      : names.filter((name) => name.toLowerCase().includes(typed.toLowerCase()));
    if (first) return others.length > 0 ? choose(what, [first, ...others]) : first;
  }
};

export const view = (options: CommonOptions & { run?: string; out?: string; open?: boolean }, file?: string) =>
  viewArtifact(file, { ...options, open: options.open && !options.json, choose: hasTerminal() ? choose : undefined });
