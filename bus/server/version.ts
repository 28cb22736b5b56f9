/** Older servers cannot sync each write, or have a broken compare-and-set in a cluster. */
export const OLDEST_NATS = '2.10.27';

export const isAtLeast = (version: string, least: string): boolean =>
  version.localeCompare(least, 'en', { numeric: true }) >= 0;

export const isSupported = (version: string): boolean => isAtLeast(version, OLDEST_NATS);
