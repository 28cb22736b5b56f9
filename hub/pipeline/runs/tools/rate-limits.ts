import { setTimeout as sleep } from 'node:timers/promises';
import { Unavailable } from '../../../../schemas/errors.ts';
import type { ToolScope } from '../../../../schemas/ports/tools.ts';
import type { ToolContract } from '../../../../schemas/tools/contract.ts';

const MINUTE_MS = 60_000;
const LONGEST_WAIT_MS = 10_000;

const limitOf = ({ callsPerMinute, writes, runsCode }: ToolContract): number =>
  callsPerMinute ?? (writes || runsCode ? 120 : 30_000);

/** Each project may spend a minute's calls of a tool at once. After that they are spread out evenly. */
export class RateLimits {
  /** When the calls so far will have been earned. */
  readonly #earnedAt = new Map<string, number>();

  async awaitTurn(
    tool: string,
    contract: ToolContract,
    { project, signal }: Pick<ToolScope, 'project' | 'signal'>,
  ): Promise<void> {
    const key = `${tool} ${project?.name ?? ''}`;
    const limit = limitOf(contract);
    const now = performance.now();
    const earnedAt = Math.max(this.#earnedAt.get(key) ?? 0, now) + MINUTE_MS / limit;
    const wait = Math.floor(earnedAt - now - MINUTE_MS);
    if (wait > LONGEST_WAIT_MS)
      throw new Unavailable(`${tool} is limited to ${limit} calls a minute in a project`, {
        retryAfterMs: wait,
      });
    this.#earnedAt.set(key, earnedAt);
    if (wait > 0) await sleep(wait, undefined, { signal });
  }
}
