import { createHash } from 'node:crypto';
import type { Config } from '../../../schemas/config/index.ts';
import { globMatcher, hasLabels } from '../../../schemas/config/matching.ts';
import type { Project } from '../../../schemas/config/project.ts';
import { type Conditions, ORIGIN, type RouteSettings } from '../../../schemas/config/route.ts';
import type { Declaration } from '../../../schemas/declaration.ts';
import { type Event, type EventType, statusOf } from '../../../schemas/events.ts';
import type { MatchedRoute } from '../../../schemas/records.ts';
import { traitsOf } from '../../basics/event-types.ts';

export interface Route extends RouteSettings {
  id: string;
}

export interface Routing {
  routes: MatchedRoute[];
  /** Why there are none. */
  reason?: string;
}

/** Stays the same when routes are reordered, tuned or added to. */
function idOf({ id, agent, on, when, reply }: RouteSettings): string {
  return (
    id ??
    `${agent}-${createHash('sha256')
      .update(JSON.stringify([on, when, reply]))
      .digest('hex')
      .slice(0, 6)}`
  );
}

function conditionMatcher({ status, labels, ...globs }: Conditions): (event: Event) => boolean {
  const field = (patterns: string[] | undefined, read: (event: Event) => string | undefined) => {
    const matches = patterns && globMatcher(patterns);
    return (event: Event) => !matches || matches(read(event) ?? '');
  };
  const checks = [
    field(globs.project, (event) => event.project),
    field(globs.connection, (event) => event.source.connection),
    field(globs.branch, (event) => event.refs.branch),
    field(globs.job, (event) => event.refs.build?.job),
    field(globs.service, (event) => event.refs.service),
    field(status, statusOf),
    (event: Event) => {
      const group = labels && traitsOf(event).group;
      return !labels || (!!group && hasLabels(group.labels, labels));
    },
  ];
  return (event) => checks.every((check) => check(event));
}

/** The agents that judge this type of event in projects with a gate. Each has a route of its own name. */
export const gateAgents = (type: EventType, declarations: Declaration[]): string[] =>
  declarations
    .filter(({ constraints, handles }) => constraints.on_gate && handles.includes(type))
    .map(({ name }) => name);

const statusAgents = (type: EventType, declarations: Declaration[]): string[] =>
  declarations
    .filter(({ constraints, handles }) => constraints.sets_status && handles.includes(type))
    .map(({ name }) => name);

/** Decides which agents get an event. An agent's default route has the agent's name as its id. */
export class Routes {
  readonly configured: Route[];
  readonly #matchers: { route: Route; matches(event: Event): boolean }[];
  readonly #hasDefaults: boolean;
  readonly #gated: Set<string | undefined>;

  constructor({ routes, defaultRoutes }: Pick<Config, 'routes' | 'defaultRoutes'>, projects: Project[] = []) {
    this.configured = [
      ...new Map(routes.map((route) => [idOf(route), { ...route, id: idOf(route) }])).values(),
    ];
    this.#matchers = this.configured.map((route) => ({ route, matches: conditionMatcher(route.when) }));
    this.#hasDefaults = defaultRoutes;
    this.#gated = new Set(projects.filter(({ gate }) => gate).map(({ name }) => name));
  }

  byDefault(declarations: Declaration[]): Declaration[] {
    return this.#hasDefaults
      ? declarations.filter(({ constraints }) => !constraints.on_request && !constraints.on_gate)
      : [];
  }

  byGate(declarations: Declaration[]): Declaration[] {
    return this.#gated.size > 0 ? declarations.filter(({ constraints }) => constraints.on_gate) : [];
  }

  /** The routes that could take an event of this type. */
  idsFor(type: EventType, declarations: Declaration[]): string[] {
    const defaults = this.byDefault(declarations).filter(({ handles }) => handles.includes(type));
    const configured = this.configured.filter(({ on }) => on.includes(type));
    return [...new Set([...defaults.map(({ name }) => name), ...configured.map(({ id }) => id)])];
  }

  match(event: Event, declarations: Declaration[]): Routing {
    const defaults = this.byDefault(declarations).filter(({ handles }) => handles.includes(event.type));
    const awaitingOrigin = new Set(event.quiet ? [] : defaults.map(({ name }) => name));

    const routes: MatchedRoute[] = [];
    for (const { route, matches } of this.#matchers) {
      if (!route.on.includes(event.type) || !matches(event) || (event.quiet && !route.includeQuiet)) continue;
      // An agent's first configured route takes over its default one, so that the agent does not run twice.
      const reply = awaitingOrigin.delete(route.agent) ? [...new Set([ORIGIN, ...route.reply])] : route.reply;
      const matched: MatchedRoute = { id: route.id, agent: route.agent, reply };
      if (route.dryRun) matched.dry_run = true;
      if (!route.limits) matched.unlimited = true;
      routes.push(matched);
    }
    for (const agent of awaitingOrigin) routes.push({ id: agent, agent, reply: [ORIGIN] });
    // A merge waits for these, so they take quiet events too, and no limit or newer event holds them back.
    for (const agent of this.#gated.has(event.project) ? gateAgents(event.type, declarations) : [])
      if (!routes.some(({ id }) => id === agent))
        routes.push({ id: agent, agent, reply: [], unlimited: true });
    for (const agent of this.#gated.has(event.project) ? statusAgents(event.type, declarations) : [])
      if (!routes.some((route) => route.agent === agent))
        routes.push({ id: agent, agent, reply: [], unlimited: true });

    if (routes.length > 0) return { routes };
    return { routes, reason: event.quiet ?? `no route or agent takes this ${event.type} event` };
  }
}
