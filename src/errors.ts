export const EXIT = { ok: 0, failed: 1, usage: 2, waiting: 3 } as const;

/** A failure that a person can act on. The message names the cause; the hint says what to do next. */
export class KairosError extends Error {
  readonly exitCode: number = EXIT.failed;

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

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}
