import { z } from 'zod';
import { AgentStatus, RouteId, RouteStatus } from '../../../schemas/api/routes.ts';
import { ORIGIN } from '../../../schemas/config/route.ts';
import { NotFound } from '../../../schemas/errors.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import { agentsOnRequest } from '../../pipeline/intake/hand-over.ts';
import { sees } from '../../policy/access/principal.ts';
import { requireWholeHub } from '../../policy/access/whole-hub.ts';
import type { Pauses } from '../../policy/pauses.ts';
import type { Setup } from '../../policy/setup.ts';
import { skipped } from '../../queue/steps.ts';
import type { Index } from '../../store/index/index.ts';
import { laneOf, type TraceTask } from '../../store/index/tasks.ts';
import { actionRecord, recordChange } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Feature } from '../feature.ts';
import { operation } from '../operation.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  index: Index;
  journal: Journal;
  agents: Agents;
  pauses: Pauses;
}

const PURGED_AT_ONCE = 64;
const ADDED_BY_THE_HUB = /^(\+|mcp\.)/;

/** Lets an operator see the routes and agents, and pause, resume and purge a route. */
export function routeControl(parts: Parts): Feature {
  const { index, journal, agents, pauses } = parts;

  function standingRoutes() {
    const { routes } = parts.setup;
    const defaults = [...routes.byDefault(agents.declarations()), ...routes.byGate(agents.declarations())];
    return [
      ...defaults.map(({ name, handles, constraints }) => ({
        id: name,
        agent: name,
        on: handles,
        reply: constraints.on_gate ? [] : [ORIGIN],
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
    const all = parts.setup.names.allOf('routes', id);
    return ({ route }: TraceTask) => all.includes(route);
  };

  /** Those that the config does not have are listed while they have work, and the hub's own also while they are paused. */
  function otherRoutes(pending: TraceTask[]) {
    const known = new Set(standingRoutes().flatMap(({ id }) => parts.setup.names.allOf('routes', id)));
    const tasks = pending.filter(({ queue }) => queue !== 'commands');
    const paused = pauses.ids.filter((id) => isOnRequest(id) || ADDED_BY_THE_HUB.test(id));
    const ids = new Set([...tasks.map(({ route }) => route), ...paused]);
    return [...ids]
      .filter((id) => id && !known.has(id))
      .sort()
      .map((id) => {
        const run = tasks.find(({ route, queue }) => route === id && queue === 'runs');
        const agent = run?.target ?? (isOnRequest(id) ? id : '');
        return { id, agent, on: [], reply: isOnRequest(id) ? [ORIGIN] : [], dry_run: false };
      });
  }

  /** A request's route has the name of its agent. */
  const isOnRequest = (id: string) => agentsOnRequest(parts).some(({ name }) => name === id);

  function requireRoute(id: string): void {
    const isListed = standingRoutes().some((route) => route.id === id) || pauses.has(id);
    if (!isListed && !isOnRequest(id) && !index.tasks.heads().some(isOf(id)))
      throw new NotFound(`there is no route "${id}"`);
  }

  const list = operation({
    method: 'GET',
    path: '/routes',
    summary: 'List the routes with their backlog, and the agents with what they declared and were granted',
    permission: 'view',
    input: z.object({}),
    output: z.object({ routes: z.array(RouteStatus), agents: z.array(AgentStatus) }),
    async run(_, principal) {
      await pauses.refresh();
      const pending = index.tasks
        .backlog()
        .filter(({ first }) => first.state === 'pending' && sees(principal, first.project));
      const count = (id: string, queue: string) =>
        pending
          .filter(({ first }) => isOf(id)(first) && first.queue === queue)
          .reduce((sum, group) => sum + group.count, 0);
      const routes = [...standingRoutes(), ...otherRoutes(pending.map(({ first }) => first))].map(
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
      input: z.object({ id: RouteId }),
      output: z.object({ id: RouteId, paused: z.boolean() }),
      async run({ id }, principal) {
        requireWholeHub(principal);
        requireRoute(id);
        await recordChange(parts, actionRecord(principal, `${action} route`, id));
        await pauses.set(id, action === 'pause');
        return { id, paused: action === 'pause' };
      },
    });

  /** Events that keep arriving cannot keep it going: it stops at the first batch that is not full. */
  async function purgeLane(lane: string, reason: string): Promise<number> {
    for (let purged = 0; ; purged += PURGED_AT_ONCE) {
      const batch = index.tasks.firstIn(lane, PURGED_AT_ONCE);
      await Promise.all(batch.map(({ task }) => journal.appendAndIndex(skipped(task, reason))));
      if (batch.length < PURGED_AT_ONCE) return purged + batch.length;
    }
  }

  const purge = operation({
    method: 'POST',
    path: '/routes/:id/purge',
    summary: "Skip a route's pending runs and replies; their events stay in the journal",
    permission: 'administer',
    input: z.object({ id: RouteId }),
    output: z.object({ id: RouteId, purged: z.int() }),
    async run({ id }, principal) {
      await journal.caughtUp();
      const lanes = index.tasks
        .heads()
        .filter(isOf(id))
        .filter(({ project }) => sees(principal, project))
        .map(laneOf);
      requireRoute(id);
      await recordChange(parts, actionRecord(principal, 'purge route', id));
      let purged = 0;
      for (const lane of lanes) purged += await purgeLane(lane, `purged by ${principal.name}`);
      return { id, purged };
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
