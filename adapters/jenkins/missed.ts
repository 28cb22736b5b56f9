import { z } from 'zod';
import { globMatcher } from '../../schemas/config/matching.ts';
import type { Project } from '../../schemas/config/project.ts';
import type { Translation } from '../../schemas/ports/receive.ts';
import { type JenkinsApi, listOf, orNothing, Text } from './api.ts';
import { readCheckout } from './checkout.ts';
import type { DeployJob } from './deployments.ts';
import { BuildResult, finishedBuild } from './events.ts';
import { listJobs } from './folders.ts';
import { buildOf } from './jobs.ts';
import { headIn } from './revision.ts';

/** Builds of one job can overlap, so an older one may end this long after the newest. */
const LONGEST_BUILD_MS = 24 * 3_600_000;

const FINISHED_BUILDS = {
  tree: 'builds[number,queueId,result,building,timestamp,duration]{0,100}',
  answer: z.object({
    builds: listOf(
      z.object({
        _class: Text,
        number: z.int(),
        queueId: z.int().optional(),
        result: BuildResult,
        building: z.literal(false).optional(),
        timestamp: z.number(),
        duration: z.number(),
      }),
    ),
  }),
};

interface Search {
  since: Date;
  projects: Project[];
  deployJobs: DeployJob[];
}

/** The builds of the projects' jobs and the deploy jobs that ended since a time, each job's oldest first. */
export async function* missedBuilds(
  api: JenkinsApi,
  { since, projects, deployJobs }: Search,
  signal: AbortSignal,
): AsyncIterable<Translation> {
  const globs = [...projects.flatMap(({ jenkinsJobs }) => jenkinsJobs), ...deployJobs.map(({ job }) => job)];
  const isWanted = globMatcher(globs);

  for await (const job of listJobs(api, globs, signal)) {
    if (!isWanted(job.name) || job.lastActive < since.getTime() - LONGEST_BUILD_MS) continue;
    const project = projects.find(({ jenkinsJobs }) => globMatcher(jenkinsJobs)(job.name));
    const history = await api.ask(job.path, FINISHED_BUILDS, signal).catch(orNothing);

    for (const { _class, number, queueId, result, timestamp, duration } of history?.builds.toReversed() ??
      []) {
      const ended = new Date(timestamp + duration);
      if (ended < since) continue;
      const known = { refs: { build: buildOf(job, number) }, project };
      const checkout = await readCheckout(api, known, signal).catch(orNothing);
      if (!checkout) continue;
      const facts = { result, refs: checkout.refs, timestamp: ended.toISOString() };
      const commit = _class?.endsWith('.WorkflowRun') ? headIn(checkout.parameters) : checkout.refs.commit;
      yield finishedBuild(facts, { commit, queueId }, checkout.parameters, deployJobs);
    }
  }
}
