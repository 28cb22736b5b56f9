import { z } from 'zod';
import { Refused } from '../../schemas/errors.ts';
import type { BuildRef, References } from '../../schemas/events.ts';
import { isSameCommit } from '../../text/wording.ts';
import { type JenkinsApi, listOf } from './api.ts';
import { jobOf, pathOf } from './jobs.ts';

const BUILD = {
  tree: 'actions[parameters[name,value],revision[hash]]',
  answer: z.object({
    actions: listOf(
      z.object({
        parameters: listOf(z.object({ name: z.string(), value: z.unknown().optional() })),
        revision: z.object({}).nullish(),
      }),
    ),
  }),
};

const JOB = {
  tree: 'inQueue,lastBuild[number],property[parameterDefinitions[name]]',
  answer: z.object({
    inQueue: z.boolean().catch(false),
    lastBuild: z.object({ number: z.int() }).nullish(),
    property: listOf(z.object({ parameterDefinitions: z.array(z.unknown()) })),
  }),
};

/** Jenkins shows no value for a password or a file, and would take the default in its place. */
function fieldOf({ name, value }: { name: string; value?: unknown }): [string, string] {
  if (typeof value === 'string' || typeof value === 'boolean') return [name, String(value)];
  throw new Refused(`the parameter "${name}" cannot be given again, since Jenkins does not show its value`);
}

/**
 * Jenkins's API can only start a job anew, on whatever its branch holds by then. That is the same code only
 * for a multibranch job whose head is known to be the commit. False if a later build has begun or is queued.
 */
export async function rerun(
  api: JenkinsApi,
  { build, commit, pull_request }: References & { build: BuildRef },
  signal: AbortSignal,
): Promise<boolean> {
  if (!isSameCommit(commit, pull_request?.head_commit))
    throw new Refused('Jenkins would build the newest commit, and this is not the head of a pull request');

  const job = jobOf(build);
  const [{ actions }, { inQueue, lastBuild, property }] = await Promise.all([
    api.ask(pathOf(build), BUILD, signal),
    api.ask(job.path, JOB, signal),
  ]);
  if (!actions.some(({ revision }) => revision))
    throw new Refused('only a multibranch job can be made to build the same pull request again');
  if (inQueue || (lastBuild?.number ?? 0) > build.number) return false;

  // A job learns of its parameters in its first build, which therefore has none.
  const fields = actions.flatMap(({ parameters }) => parameters).map(fieldOf);
  await api.start(job, property.length > 0 ? Object.fromEntries(fields) : undefined, signal);
  return true;
}
