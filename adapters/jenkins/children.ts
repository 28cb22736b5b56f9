import { z } from 'zod';
import type { BuildRef } from '../../schemas/events.ts';
import { webUrl } from '../kit/payload/url.ts';
import { type JenkinsApi, listOf, orNothing, Text } from './api.ts';
import { buildOf, isJobName, jobAt, jobNamed, pathOf } from './jobs.ts';
import { readLog } from './log.ts';

const MOST_CHILDREN = 10;
const DEEPEST = 3;

/** How the `build` step, in its newer and older wording, says that a build it waited for went wrong. */
const FAILED_STEP =
  /(?:^|[\]:] )(?:Build )?([^#\n:\]]{1,300}) #(\d{1,9}) completed(?::| with status) (?:FAILURE|UNSTABLE)/gm;

const Linked = z.object({
  url: z.string(),
  result: Text,
  number: z.int().optional(),
  buildNumber: z.int().optional(),
});

const FAMILY = {
  tree: 'url,runs[number,url,result],subBuilds[buildNumber,url,result],actions[triggeredBuilds[number,url,result],causes[upstreamProject,upstreamBuild]]',
  answer: z.object({
    _class: Text,
    url: Text,
    runs: listOf(Linked),
    subBuilds: listOf(Linked),
    actions: listOf(
      z.object({
        triggeredBuilds: listOf(Linked),
        causes: listOf(z.object({ upstreamProject: z.string(), upstreamBuild: z.int() })),
      }),
    ),
  }),
};
type Family = z.output<typeof FAMILY.answer>;

/** Matrix cells, a multijob's phases and triggered builds. A matrix also lists older cells that it did not run again. */
function linkedFailures({ runs, subBuilds, actions }: Family, parent: BuildRef): BuildRef[] {
  const cells = runs.filter(({ number }) => number === parent.number);
  return [...cells, ...subBuilds, ...actions.flatMap(({ triggeredBuilds }) => triggeredBuilds)].flatMap(
    ({ url, result, buildNumber, number = buildNumber }) => {
      const job = jobAt(url);
      return job && number && (result === 'FAILURE' || result === 'UNSTABLE') ? buildOf(job, number) : [];
    },
  );
}

function loggedFailures(log: string): BuildRef[] {
  const builds = new Map<string, BuildRef>();
  for (const [, title = '', number] of log.matchAll(FAILED_STEP)) {
    const name = title
      .split(' » ')
      .map((part) => part.trim().replaceAll('/', '%2F'))
      .join('/');
    if (isJobName(name)) builds.set(`${name}#${number}`, buildOf(jobNamed(name), Number(number)));
  }
  return [...builds.values()];
}

const wasStartedBy = ({ actions }: Family, parent: BuildRef): boolean =>
  actions.some(({ causes }) =>
    causes.some((cause) => cause.upstreamProject === parent.job && cause.upstreamBuild === parent.number),
  );

/** The failed builds that this one started. A child that only passes on its own child's failure gives way to that. */
export async function failedChildren(
  api: JenkinsApi,
  root: BuildRef,
  signal: AbortSignal,
): Promise<BuildRef[]> {
  const found: BuildRef[] = [];
  const familyOf = (build: BuildRef) => api.ask(pathOf(build), FAMILY, signal);

  async function descend(parent: BuildRef, family: Family, depth: number): Promise<void> {
    const linked = linkedFailures(family, parent);
    const isPipeline = family._class?.endsWith('WorkflowRun');
    const log = isPipeline ? await readLog(api, parent, signal).catch(orNothing) : undefined;
    for (const child of [...linked, ...loggedFailures(log?.text ?? '')].slice(0, MOST_CHILDREN)) {
      if (found.length >= MOST_CHILDREN) return;
      const its = await familyOf(child).catch(orNothing);
      // Code under test can print anything, so a log's word alone opens no other job's log.
      if (!its || !(linked.includes(child) || wasStartedBy(its, parent))) continue;
      const before = found.length;
      if (depth < DEEPEST) await descend(child, its, depth + 1);
      if (found.length === before) found.push({ ...child, url: webUrl(its.url)?.href });
    }
  }

  await descend(root, await familyOf(root), 1);
  return found;
}
