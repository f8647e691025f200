import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex } from '@noble/hashes/utils';
import { condition } from '@temporalio/workflow';

// What the engine's replay takes from Node, for the workflow sandbox. The build puts these in their place.

export const hash = (_algorithm: 'sha256', text: string): string => bytesToHex(sha256(text));

export const structuredClone = <T>(value: T): T => (value === undefined ? value : JSON.parse(JSON.stringify(value)));

/** A condition that fails at first is next tested when no promise job is left, and adds nothing to the history. */
export function setImmediate(work: () => void): void {
  let tests = 0;
  void condition(() => tests++ > 0).then(work);
}
