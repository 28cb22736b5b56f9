export type LogLevel = 'debug' | 'info' | 'warn' | 'error';

/**
 * Writes JSON lines to the hub's log, with secrets masked. Unlike the journal, the log is neither encrypted nor erased,
 * so give it ids and counts, and never a payload.
 *
 * @example
 * log.warn('The page was cut short', { items: 100 });
 */
export type Log = Record<LogLevel, (message: string, fields?: Record<string, unknown>) => void>;
