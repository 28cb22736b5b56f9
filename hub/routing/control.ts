import { z } from 'zod';
import type { RouteStatus } from '../../schemas/api/routes.ts';
import { ORIGIN } from '../../schemas/config/route.ts';
import { NotFound } from '../../schemas/errors.ts';
import { Name } from '../../schemas/names.ts';
import { type Principal, sees } from '../access/principal.ts';
import { requireWholeHub } from '../access/whole-hub.ts';
import { operation } from '../api/operation.ts';
import type { Core, Feature } from '../core.ts';
import type { TraceTask } from '../index/tasks.ts';
import { actionRecord, recordChange } from '../traces/actions.ts';
import { skipped } from '../work/steps.ts';

const PURGED_AT_ONCE = 64;

/** Lets an operator see the routes and agents, and pause, resume and purge a route. */
export function routeControl(core: Core): Feature {
  const { index, journal, agents, pauses } = core;

  function allRoutes() {
    const { routes } = core.site;
    const defaults = routes.byDefault(agents.declarations());
    return [
      ...defaults.map(({ name, handles }) => ({
        id: name,
        agent: name,
        on: handles,
        reply: [ORIGIN],
        dry_run: false,
      })),
      ...routes.configured.map(({ id, agent, on, reply, dryRun }) => ({
        id,
        agent,
        on,
        reply,
        dry_run: dryRun,
      })),
    ];
  }

  const isOf = (id: string) => {
    const all = core.site.names.allOf('routes', id);
    return ({ route }: TraceTask) => all.includes(route);
  };

  const pendingFor = (principal: Principal) =>
    index.tasks.inState('pending').filter(({ project }) => sees(principal, project));

  const list = operation({
    method: 'GET',
    path: '/routes',
    summary: 'List the routes with their backlog, and the agents with what they declared and were granted',
    permission: 'view',
    input: z.object({}),
    async run(_, principal) {
      await pauses.refresh();
      const pending = pendingFor(principal);
      const count = (id: string, queue: string) =>
        pending.filter(isOf(id)).filter((task) => task.queue === queue).length;
      const present = allRoutes();
      // The backlog of a paused route that has left the config waits for a resume or a purge, so it must be seen.
      const known = new Set(present.flatMap(({ id }) => core.site.names.allOf('routes', id)));
      const stranded = pending.filter(({ route }) => pauses.has(route) && !known.has(route));
      const gone = [...new Set(stranded.map(({ route }) => route))].map((id) => {
        const agent = stranded.find(({ route, queue }) => route === id && queue === 'runs')?.target ?? '';
        return { id, agent, on: [], reply: [], dry_run: false };
      });
      const routes = [...present, ...gone].map(
        (route): RouteStatus => ({
          ...route,
          paused: pauses.has(route.id),
          pending_runs: count(route.id, 'runs'),
          pending_replies: count(route.id, 'replies'),
        }),
      );
      return { routes, agents: agents.status() };
    },
  });

  const switchTo = (action: 'pause' | 'resume', summary: string) =>
    operation({
      method: 'POST',
      path: `/routes/:id/${action}`,
      summary,
      permission: 'administer',
      input: z.object({ id: Name }),
      async run({ id }, principal) {
        requireWholeHub(principal);
        if (!allRoutes().some((route) => route.id === id) && !pauses.has(id))
          throw new NotFound(`there is no route "${id}"`);
        await recordChange(core, actionRecord(principal, `${action} route`, id));
        await pauses.set(id, action === 'pause');
        return { id, paused: action === 'pause' };
      },
    });

  const purge = operation({
    method: 'POST',
    path: '/routes/:id/purge',
    summary: "Skip a route's pending runs and replies; their events stay in the journal",
    permission: 'administer',
    input: z.object({ id: Name }),
    async run({ id }, principal) {
      await journal.caughtUp();
      const tasks = pendingFor(principal).filter(isOf(id));
      if (tasks.length === 0 && !allRoutes().some((route) => route.id === id))
        throw new NotFound(`there is no route "${id}"`);
      await recordChange(core, actionRecord(principal, 'purge route', id));
      for (let start = 0; start < tasks.length; start += PURGED_AT_ONCE) {
        const batch = tasks.slice(start, start + PURGED_AT_ONCE);
        await Promise.all(
          batch.map((task) => journal.appendAndIndex(skipped(task, `purged by ${principal.name}`))),
        );
      }
      return { id, purged: tasks.length };
    },
  });

  return {
    operations: [
      list,
      switchTo('pause', "Let a route's runs and replies wait"),
      switchTo('resume', 'Let a paused route go on'),
      purge,
    ],
  };
}
