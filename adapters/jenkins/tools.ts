import { z } from 'zod';
import { outputEncodingOf } from '../../schemas/config/project.ts';
import { Refused } from '../../schemas/errors.ts';
import { type BuildRef, statusOf } from '../../schemas/events.ts';
import type { ToolHandlers, ToolScope } from '../../schemas/ports/tools.ts';
import { oneLine } from '../../text/wording.ts';
import { type JenkinsApi, listOf, orNothing, Text } from './api.ts';
import { readCheckout } from './checkout.ts';
import { failedChildren } from './children.ts';
import { buildOf, jobOf, pathOf } from './jobs.ts';
import { readLog } from './log.ts';
import { rerun } from './rerun.ts';
import { commitIn } from './revision.ts';

const MOST_CHANGES = 200;
const MOST_PATHS = 200;

const ChangeSet = z.object({
  items: listOf(z.object({ commitId: Text, msg: Text, affectedPaths: listOf(z.string()) })),
});
const ITEMS = 'items[commitId,msg,affectedPaths]';
const CHANGES = {
  tree: `changeSet[${ITEMS}],changeSets[${ITEMS}]`,
  answer: z.object({ changeSet: ChangeSet.nullish(), changeSets: listOf(ChangeSet) }),
};

const HISTORY = {
  tree: 'builds[number,result]{0,100},lastStableBuild[number]',
  answer: z.object({
    builds: listOf(z.object({ number: z.int(), result: z.literal('SUCCESS') })),
    lastStableBuild: z.object({ number: z.int() }).nullish(),
  }),
};

async function changesIn(api: JenkinsApi, build: BuildRef, signal: AbortSignal) {
  const { changeSet, changeSets } = await api.ask(pathOf(build), CHANGES, signal);
  // A pipeline that checks out once in each stage lists its commits as often.
  const items = new Map(
    [changeSet, ...changeSets]
      .flatMap((set) => set?.items ?? [])
      .map((item) => [commitIn(item.commitId), item]),
  );
  return [...items]
    .flatMap(([commit, { msg = '', affectedPaths }]) =>
      commit ? { commit, subject: oneLine(msg), paths: affectedPaths.slice(0, MOST_PATHS) } : [],
    )
    .slice(-MOST_CHANGES);
}

async function lastGreenBefore(api: JenkinsApi, build: BuildRef, { project, signal }: ToolScope) {
  const job = jobOf(build);
  const history = await api.ask(job.path, HISTORY, signal).catch(orNothing);
  const green = [...(history?.builds ?? []), history?.lastStableBuild].find(
    (each) => each && each.number < build.number,
  );
  if (!green) return undefined;
  const known = { refs: { build: buildOf(job, green.number) }, project };
  const checkout = await readCheckout(api, known, signal).catch(orNothing);
  return { number: green.number, commit: checkout?.refs.commit };
}

/** Each tool reaches only the build of the run's own event, and the builds that it started. */
export function buildTools(api: JenkinsApi, connection: string, hasToken: boolean): ToolHandlers {
  function ownBuild({ event }: ToolScope): BuildRef {
    if (event.source.connection === connection && event.refs.build) return event.refs.build;
    throw new Refused(`this event is not about a build of the connection "${connection}"`);
  }

  return {
    async build_details(_args, scope) {
      const build = ownBuild(scope);
      const { event, signal } = scope;
      const hasFailed = event.type === 'test_result' && event.result !== 'passed';
      const [changes, last_green, failed_children] = await Promise.all([
        changesIn(api, build, signal),
        lastGreenBefore(api, build, scope),
        hasFailed ? failedChildren(api, build, signal) : [],
      ]);
      return { changes, last_green, failed_children };
    },

    async build_log({ child }, scope) {
      const own = ownBuild(scope);
      const build = child === undefined ? own : (await failedChildren(api, own, scope.signal))[child];
      if (!build) throw new Refused(`the build has no failed child at position ${child}`);
      return readLog(api, build, scope.signal, outputEncodingOf(scope.project));
    },

    ...(hasToken && {
      async rerun_build(_args, scope) {
        const build = ownBuild(scope);
        if (statusOf(scope.event) === 'passed') throw new Refused('the build has passed');
        return { started: await rerun(api, { ...scope.event.refs, build }, scope.signal) };
      },
    }),
  };
}
