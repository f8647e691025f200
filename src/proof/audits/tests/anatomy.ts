import type { Assertion } from '../../syntax/assertions.ts';
import type { DeclaredTest } from '../../syntax/tests.ts';
import type { Node } from '../../syntax/tree.ts';

export interface Anatomy {
  test: DeclaredTest;
  assertions: Assertion[];
  /** The values of the test's variables. */
  bindings: Map<string, Node>;
}
