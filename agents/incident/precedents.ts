import type { ToolResult } from '../../schemas/tools/index.ts';
import type { Ask } from './ask.ts';

/** An earlier time that an alert fired. */
export interface Precedent
  extends Pick<ToolResult<'past_incidents'>['incidents'][number], 'verdict' | 'suspect' | 'url'> {
  firedAt: number;
  resolvedAt?: number;
}

/** Each firing that began before a time, once, newest first. */
export async function readPrecedents(
  of: { alertname?: string; service?: string },
  { environment, before }: { environment?: string; before: number },
  ask: Ask,
): Promise<Precedent[]> {
  if (!of.alertname && !of.service) return [];
  const byStart = new Map<number, Precedent>();
  for (const { fired_at, resolved_at, verdict, suspect, url, ...place } of (await ask('past_incidents', of))
    ?.incidents ?? []) {
    const firedAt = Date.parse(fired_at);
    if (firedAt >= before || place.environment !== environment) continue;
    const later = byStart.get(firedAt);
    byStart.set(firedAt, {
      firedAt,
      resolvedAt: later?.resolvedAt ?? (resolved_at ? Date.parse(resolved_at) : undefined),
      verdict: later?.verdict ?? verdict,
      suspect: later?.verdict ? later.suspect : suspect,
      url: later?.url ?? url,
    });
  }
  return [...byStart.values()].sort((a, b) => b.firedAt - a.firedAt);
}
