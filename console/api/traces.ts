import type { Decision } from '../../schemas/api/approvals.ts';
import type { Progress } from '../../schemas/api/traces.ts';
import { useApi } from './queries.ts';

const pathOf = (id: string, part: string) => `/api/traces/${encodeURIComponent(id)}/${part}`;

/** Cheap enough to watch for as long as the page is open. */
export const useProgress = (id: string, enabled = true): Progress | undefined =>
  useApi<Progress>(pathOf(id, 'progress'), {}, { enabled, gcTime: 0 }).data;

/** They are asked for again whenever the trace has changed. */
export function useDecisions(id: string, enabled: boolean): Decision[] {
  const version = useProgress(id, enabled)?.messages;
  const { data } = useApi<{ decisions: Decision[] }>(
    pathOf(id, 'decisions'),
    {},
    { enabled: enabled && version !== undefined, everyMs: false, version },
  );
  return data?.decisions ?? [];
}
