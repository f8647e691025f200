import { UsageError } from '../lib/errors.ts';
import { nearest } from '../lib/nearest.ts';

/** The options that a command takes, each with the kind of its value. */
export type OptionKinds = Record<string, 'flag' | 'value' | 'list'>;

export type OptionsOf<Kinds extends OptionKinds> = {
  [Name in keyof Kinds]?: { flag: boolean; value: string; list: string[] }[Kinds[Name]];
};

const VALUE = String.raw`(?:=|\s+)(?<value>"[^"]*"|'[^']*'|[^\s"'-]\S*)`;

const flagOf = (name: string) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

/**
 * Takes a command's options out of what a person typed after it. They count only at the start or the end of the text,
 * or before a brain job's `DONE:`, so that "Add a --base option to the report" stays a request.
 */
export function splitOptions<Kinds extends OptionKinds>(
  typed: string,
  kinds: Kinds,
): { text: string; options: OptionsOf<Kinds> } {
  const options: Record<string, unknown> = {};
  let text = typed.trim();

  function takeOne(): boolean {
    for (const [name, kind] of Object.entries(kinds)) {
      const option = kind === 'flag' ? `--(?<no>no-)?${flagOf(name)}` : `--${flagOf(name)}${VALUE}`;
      const match = new RegExp(`^${option}(?!\\S)`).exec(text) ?? new RegExp(`\\s${option}(?=$|\\s+DONE:)`).exec(text);
      if (!match) continue;
      const value = match.groups?.value?.replace(/^(["'])(.*)\1$/s, '$2') ?? !match.groups?.no;
      options[name] = kind === 'list' ? [options[name] ?? [], value].flat() : value;
      text = (text.slice(0, match.index) + text.slice(match.index + match[0].length)).trim();
      return true;
    }
    return false;
  }

  while (takeOne());
  const flags = Object.keys(kinds).map((name) => `--${flagOf(name)}`);
  const stray = /^--[a-z-]+/.exec(text)?.[0];
  if (stray && flags.includes(stray)) throw new UsageError(`${stray} needs a value.`);
  // A request may begin with some other program's option, so only a near miss counts as a slip.
  const meant = stray && nearest(stray, flags);
  if (meant)
    throw new UsageError(
      `There is no option ${stray}.`,
      `Did you mean ${meant}? If it is part of the request, put a word before it.`,
    );
  return { text, options: options as OptionsOf<Kinds> };
}
