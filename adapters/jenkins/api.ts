import { z } from 'zod';
import { NotFound } from '../../schemas/errors.ts';
import type { BuildRef } from '../../schemas/events.ts';
import type { HttpClient } from '../kit/http/client.ts';
import { type Job, pathOf } from './jobs.ts';

/** A question to the REST API. Without its `tree`, Jenkins would send far more and still leave fields out. */
export interface Question<Schema extends z.ZodType> {
  tree: string;
  answer: Schema;
}

/** Jenkins's lists hold nulls and entries of other plugins, and are missing where a kind of job has none. */
export const listOf = <Item extends z.ZodType>(item: Item) =>
  z
    .array(z.unknown())
    .catch([])
    .transform((entries) =>
      entries.flatMap((entry): z.output<Item>[] => {
        const parsed = item.safeParse(entry);
        return parsed.success ? [parsed.data] : [];
      }),
    );

export const Text = z.string().optional().catch(undefined);

export function orNothing(error: unknown): undefined {
  if (error instanceof NotFound) return undefined;
  throw error;
}

export class JenkinsApi {
  constructor(private readonly http: HttpClient) {}

  ask<Schema extends z.ZodType>(path: string, { tree, answer }: Question<Schema>, signal?: AbortSignal) {
    return this.http.json(answer, { path: `${path}api/json`, query: { tree }, signal });
  }

  async consoleText(build: BuildRef, signal: AbortSignal): Promise<AsyncIterable<Buffer>> {
    return (await this.http.stream({ path: `${pathOf(build)}consoleText`, signal })).body;
  }

  /** A job with parameters must be given `form`, and any other must not. A redirect says that it was queued already. */
  async start(job: Job, form: Record<string, string> | undefined, signal: AbortSignal): Promise<void> {
    const path = `${job.path}${form ? 'buildWithParameters' : 'build'}`;
    await this.http.send({ method: 'POST', path, form, accept: [302, 303], signal });
  }

  /** Replaces the whole description. A redirect is how Jenkins says that it did. */
  async describe(build: BuildRef, description: string, signal: AbortSignal): Promise<void> {
    const path = `${pathOf(build)}submitDescription`;
    await this.http.send({ method: 'POST', path, form: { description }, accept: [302, 303], signal });
  }
}
