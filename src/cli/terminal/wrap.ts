import wrapAnsi from 'wrap-ansi';

const HANGING = '  ';

/** Breaks long lines between words, where the terminal would cut through one, and indents what follows. */
export function wrapped(text: string, width = process.stderr.columns || 80): string {
  return text.replace(/^( *)(.+)$/gm, (_, indent: string, line: string) => {
    const room = Math.max(width - indent.length - HANGING.length, 20);
    return indent + wrapAnsi(line, room, { trim: false }).replace(/ *\n */g, `\n${indent}${HANGING}`);
  });
}
