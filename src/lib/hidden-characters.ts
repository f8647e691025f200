const HIDDEN = /(?![\t\n\r])[\p{Cc}\u200b\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out the characters that are invisible or change the order in which text is shown, such as ‹U+202E›. */
export const revealHidden = (text: string): string =>
  text.replace(HIDDEN, (character) => `‹U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}›`);
