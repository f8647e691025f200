const ABOUT_FAILING_TESTS =
  /\b(failing|broken|red)( \w+)? (tests?|specs?|suite|build)\b|\b(tests?|specs?|suite)( \w+)? (fails?|failing|pass|green)\b|\btest failures?\b/i;

/** A failure is `file::title > title`, or only a title or a check's name. Short words would match by chance. */
function isNamedIn(text: string, failure: string): boolean {
  const [file = '', title = ''] = failure.split('::');
  const names = [file, file.split('/').at(-1) ?? '', title.split(' > ').at(-1) ?? ''];
  return names.some((name) => name.length > 'typecheck'.length && text.includes(name.trim().toLowerCase()));
}

/** The failures that a request asks to fix: those that it names, or all if it speaks of failing tests and names none. */
export function failuresAskedFor(request: string, criteria: string[], failures: string[]): string[] {
  const text = [request, ...criteria].join('\n').toLowerCase();
  const named = failures.filter((failure) => isNamedIn(text, failure));
  const isOnlyAsked = /\b(make|fix|get|repair)\b/i.test(request) && ABOUT_FAILING_TESTS.test(request);
  return named.length > 0 || !isOnlyAsked
    ? named
    : failures.filter((failure) => !/^(lint|typecheck|commit)$/.test(failure));
}
