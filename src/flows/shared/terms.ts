import { bulletsIn, tableIn } from '../../lib/markdown.ts';

export const TEST_CHANGES = 'Changes to Existing Tests';
export const PACKAGES = 'New Dependencies';

/** What an approval allows a writer. */
export interface Terms {
  paths: string[];
  testChanges: string[];
  packages: string[];
}

/** The name that an item leads with, without the remark that a person may have put after it. */
const unquoted = (text: string) =>
  /^`([^`]+)`/.exec(text)?.[1] ?? (text.includes('::') ? text : text.replace(/( [—–-] |: ).*/, ''));

/** The terms of a document that a person edited. A section that they removed whole allows nothing. */
export function termsIn(text: string, fileSections: string[]): Terms {
  const paths = fileSections.flatMap((title) => [
    ...(tableIn(text, title) ?? []).map(([path = '']) => path),
    ...(bulletsIn(text, title) ?? []),
  ]);
  return {
    paths: paths.map((path) => unquoted(path).replace(/^\.\//, '')).filter(Boolean),
    testChanges: (bulletsIn(text, TEST_CHANGES) ?? []).map(unquoted),
    packages: (bulletsIn(text, PACKAGES) ?? []).map(unquoted),
  };
}

/** Terms for a gate: the paths are routine, and the rest needs a person. */
export function describeTerms({ paths, testChanges, packages }: Terms): { decided: string[]; attention: string[] } {
  return {
    decided: [`May write: ${paths.join(', ')}, and test files`],
    attention: [
      ...(testChanges.length > 0 ? [`May change what these tests expect: ${testChanges.join(', ')}`] : []),
      ...(packages.length > 0 ? [`May add these packages: ${packages.join(', ')}`] : []),
    ],
  };
}
