/**
 * Protects the keys that are stored beside the data. It fails with `UsageError` when something must be put right,
 * and with `Unavailable` when waiting may do.
 */
export interface KeyWrapper {
  wrap(key: Buffer): Promise<string>;
  unwrap(wrapped: string): Promise<Buffer>;
  /** Names the wrapping key that `wrap` uses. */
  current(): Promise<string>;
  /** Names the wrapping key that was used. */
  nameOf(wrapped: string): Promise<string>;
  /** Adds a wrapping key. The older ones still unwrap. */
  rotate(): Promise<void>;
  /** Call it often: it renews a login that is running out. */
  keepAlive?(): Promise<void>;
}
