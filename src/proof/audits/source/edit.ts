import type { Node } from '../../syntax/tree.ts';

/** A changed source file, as the audits of source see it. */
export interface SourceEdit {
  path: string;
  root: Node;
  /** The file's text at the base. */
  before: string;
  /** The nodes that start on a new line, without test code. */
  fresh: Node[];
  /** The named functions that hold a new line. */
  functions: Node[];
  tracked: (path: string) => boolean;
  /** Whether the base's version of any changed source file holds this word or literal. */
  existed: (text: string) => boolean;
}

export interface ChangedFunction {
  file: string;
  name: string;
  line: number;
  isNew: boolean;
  isMethod: boolean;
  /** How it ignores its input, if it does. Unless that is glaring, it is a stub only if a test takes it for a feature. */
  idle?: { how: string; isGlaring: boolean };
  /** A new parameter that it never reads. */
  unread?: string;
}
