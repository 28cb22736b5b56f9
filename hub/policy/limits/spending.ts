import { EventEmitter } from 'node:events';
import { z } from 'zod';
import { limitsOf } from '../../../schemas/config/limits.ts';
import type { Project } from '../../../schemas/config/project.ts';
import { Refused } from '../../../schemas/errors.ts';
import type { State, StateTable } from '../../store/state/state.ts';

const Day = z.object({ day: z.string(), tokens: z.number() });
const Usage = z.object({ usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }) });
const NO_PROJECT = '_';

const today = () => new Date().toISOString().slice(0, 10);

/** Each project's model tokens for the day (UTC), shared by all hubs. */
export class Spending extends EventEmitter<{ spent: [{ project: string | undefined; tokens: number }] }> {
  readonly #table: StateTable<typeof Day>;

  constructor(state: State) {
    super();
    this.#table = state.table('spending', Day);
  }

  async tokensToday(project: string | undefined): Promise<number> {
    const spent = await this.#table.get(project ?? NO_PROJECT);
    return spent?.day === today() ? spent.tokens : 0;
  }

  /** Makes the call unless the budget is used up. Calls under way when it runs out may overshoot it. */
  async within(project: Project | undefined, call: () => Promise<unknown>): Promise<unknown> {
    const budget = limitsOf(project).modelTokensPerDay;
    if ((await this.tokensToday(project?.name)) >= budget)
      throw new Refused(`today's budget of ${budget} model tokens is used up`);

    const result = await call().catch(async (error: unknown) => {
      // An answer that was of no use has been paid for all the same.
      const wasted = Usage.safeParse(error).data;
      if (wasted) await this.#add(project, wasted);
      throw error;
    });
    await this.#add(project, Usage.parse(result));
    return result;
  }

  async #add(project: Project | undefined, { usage }: z.infer<typeof Usage>): Promise<void> {
    const tokens = usage.input_tokens + usage.output_tokens;
    await this.#table.update(project?.name ?? NO_PROJECT, (spent) => ({
      day: today(),
      tokens: tokens + (spent?.day === today() ? spent.tokens : 0),
    }));
    this.emit('spent', { project: project?.name, tokens });
  }
}
