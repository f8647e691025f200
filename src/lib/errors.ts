export const EXIT = { ok: 0, failed: 1, usage: 2, waiting: 3 } as const;

const BRAND = Symbol.for('kairos.error');

/** A failure that a person can act on. The message names the cause; the hint says what to do next. */
export class KairosError extends Error {
  readonly exitCode: number = EXIT.failed;
  /** Each bundle of the built command holds a copy of this class, so `instanceof` can't tell across them. */
  readonly [BRAND] = true;

  constructor(
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

/** Bad arguments, settings or input files. */
export class UsageError extends KairosError {
  override readonly exitCode = EXIT.usage;
}

/** Something that a person must type is missing. The hint shows it as an argument, so a prompt or a form leaves that out. */
export class MissingText extends UsageError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

/** The error as a `KairosError`, or undefined for a bug. File system errors count, since their messages name the cause. */
export function explained(error: unknown): KairosError | undefined {
  if (error instanceof Error && BRAND in error) return error as KairosError;
  if (hasCode(error, 'ENOSPC', 'EDQUOT'))
    return new KairosError(messageOf(error), 'Free some space. A run goes on with: kairos resume');
  return hasCode(error, 'EACCES', 'EPERM', 'EROFS', 'EISDIR', 'ELOOP') ? new KairosError(messageOf(error)) : undefined;
}
