import { PAGES } from '../../schemas/api/pages.ts';

const KEY = 'signalbox-destination';
const KEPT_MS = 3_600_000;

/** The page that was asked for before logging in. A login link opens in another tab, so every tab must know it. */
export const destination = {
  keep: (path: string) => localStorage.setItem(KEY, JSON.stringify({ path, until: Date.now() + KEPT_MS })),
  forget: () => localStorage.removeItem(KEY),
  get(): string {
    const { path, until }: { path?: string; until?: number } = JSON.parse(localStorage.getItem(KEY) ?? '{}');
    return path && until && until > Date.now() ? path : PAGES.overview;
  },
};
