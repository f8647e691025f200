import type { ChangedExpectation, Gap } from '../../engine/evidence.ts';

export const describeGap = ({ kind, file, line, evidence, reason }: Gap): string =>
  `${kind} at ${file}:${line}\n${evidence}${reason ? `\nThe writer: ${reason}` : ''}`;

export const describeExpectation = ({ file, line, title, old, new: now }: ChangedExpectation): string =>
  [
    `${file}:${line}${title && ` "${title}"`}`,
    ...old.map((text) => `- ${text}`),
    ...now.map((text) => `+ ${text}`),
  ].join('\n');

export const summariseGap = ({ file, line, evidence, reason }: Gap): string =>
  `Gap at ${file}:${line}: ${evidence.split('\n').at(-1)}${reason ? ` The writer: ${reason}` : ''}`;
