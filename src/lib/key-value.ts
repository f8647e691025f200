/** One `key: value` line as people type it: with a bullet, in bold, in another case, or with `=`. */
export function parseKeyValue(line: string): { key: string; value: string } | undefined {
  const match = /^(?:[-*+•]\s+)?(\*\*|__|`|)([a-z][\w. -]{0,80}?)(?:\1\s*[:=：]|\s*[:=：]\1)(.*)$/i.exec(line.trim());
  if (!match) return undefined;
  const [, , key = '', value = ''] = match;
  return { key: key.toLowerCase().replace(/[_ ]+/g, '-'), value: value.trim() };
}
