import { MutationCache, QueryCache, QueryClient, useMutation, useQuery } from '@tanstack/react-query';
import { useEffect, useRef } from 'react';
import type { Viewpoint } from '../../schemas/api/console.ts';
import { may, type Permission } from '../../schemas/api/roles.ts';
import { get, HubError, post, type Query } from './request.ts';

export const LIVE_MS = 3000;
/** A hub that takes this long counts as down. Otherwise a frozen one would seem to have no news. */
const SILENCE_MS = 30_000;
const ME = '/api/me';

export const isLoggedOut = (error: unknown): error is HubError =>
  error instanceof HubError && error.status === 401;

/** Asking again who is logged in is what leads to the login page. */
const recheckLogin = () => void queries.invalidateQueries({ queryKey: [ME] });

export const queries: QueryClient = new QueryClient({
  // A hub on this machine answers even when the browser thinks it is offline.
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
  queryCache: new QueryCache({
    onError: (error, { queryKey }) => isLoggedOut(error) && queryKey[0] !== ME && recheckLogin(),
  }),
  mutationCache: new MutationCache({ onError: (error) => isLoggedOut(error) && recheckLogin() }),
});

interface Freshness<Result> {
  everyMs?: number | false | ((latest: Result | undefined) => number);
  staleTime?: number;
  /** With 0, a page never begins with the answer of an earlier visit. */
  gcTime?: number;
  enabled?: boolean;
  /** When it changes, the answer is asked for again. */
  version?: number;
}

/** Keeps the answer fresh while its page is in view. */
export function useApi<Result>(
  path: string,
  query: Query = {},
  { everyMs = LIVE_MS, version, ...options }: Freshness<Result> = {},
) {
  const answer = useQuery({
    queryKey: [path, query],
    queryFn: () => get<Result>(path, query, AbortSignal.timeout(SILENCE_MS)),
    refetchInterval: ({ state }) => (typeof everyMs === 'function' ? everyMs(state.data) : everyMs),
    ...options,
  });
  const { refetch } = answer;
  const shown = useRef(version);
  useEffect(() => {
    if (shown.current !== undefined && version !== shown.current) void refetch();
    shown.current = version;
  }, [version, refetch]);
  return answer;
}

/** Posts to `path`, and then brings what is on the page up to date: a refusal often means that it was not. */
export function useAction<Result>(path: string) {
  return useMutation({
    mutationFn: (body: object) => post<Result>(path, body),
    onSettled: () => void queries.invalidateQueries({ predicate: ({ meta }) => !meta?.isRecorded }),
  });
}

export const useMe = () => useApi<Viewpoint>(ME, {}, { everyMs: false, staleTime: 60_000 });

/** Notices a login or a logout in another tab. */
export const useLiveMe = () => useApi<Viewpoint>(ME);

export function useMay(permission: Permission): boolean {
  const { data } = useMe();
  return data !== undefined && may(data, permission);
}
