/** What was sent cannot be read. The message names the cause and is shown to the sender. */
export class BadInput extends Error {
  override name = 'BadInput';
}

/** Asking again would give the same answer. */
export class Refused extends Error {
  override name = 'Refused';
}

export class NotFound extends Refused {
  override name = 'NotFound';
}

export class Unauthenticated extends Refused {
  override name = 'Unauthenticated';
}

export class Forbidden extends Refused {
  override name = 'Forbidden';
}

/** A temporary failure. After a write, it also means that the write may have happened. */
export class Unavailable extends Error {
  override name = 'Unavailable';
  readonly retryAfterMs: number | undefined;

  constructor(message: string, options: ErrorOptions & { retryAfterMs?: number } = {}) {
    super(message, options);
    this.retryAfterMs = options.retryAfterMs;
  }
}

/** Wrong usage or configuration. The message says what to do. */
export class UsageError extends Error {
  override name = 'UsageError';
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The code of a system or library error, such as `ENOENT`. */
export const codeOf = (error: unknown): unknown =>
  error instanceof Error && 'code' in error ? error.code : undefined;
