/**
 * The way of an event:
 *
 *   intake/receive   authenticates a webhook, and its adapter translates it
 *   intake/accept    routes the event and writes it to the journal, with a pending run for each route; then 202
 *   work/scheduler   sees pending work in the index, on the hub that owns its project
 *   runs/runner      calls the agent over the bus, while runs/broker grants and records its tool calls;
 *                    writes the report, with a pending reply for each destination
 *   replies/courier  posts it through the destination's adapter, and writes the receipt
 */

import type { FastifyInstance } from 'fastify';
import type { ListenerSettings } from '../schemas/config/access.ts';
import { logins } from './access/logins.ts';
import { apiRoutes } from './api/api.ts';
import { approvals } from './approvals/approvals.ts';
import { audit } from './audit/audit.ts';
import { backup } from './backup/backup.ts';
import { chains } from './chains/chains.ts';
import { consoleFeature } from './console/console.ts';
import type { Core, Feature } from './core.ts';
import { doctor } from './doctor/doctor.ts';
import { fixRequests } from './fix/requests.ts';
import { BROWSER_HEADERS } from './http/headers.ts';
import { whyNotReady } from './http/readiness.ts';
import { createServer, hooksListenerOf, listen } from './http/server.ts';
import { openSideDoor } from './http/side-door.ts';
import { catchUp } from './intake/catch-up.ts';
import { hookRoutes } from './intake/hooks.ts';
import { keyManagement } from './keys/management.ts';
import { mcpEndpoint } from './mcp/endpoint.ts';
import { mounts } from './mounts/mounts.ts';
import { observe } from './observe/observe.ts';
import { replay } from './replay/replay.ts';
import { agentCredentials } from './roster/credentials.ts';
import { routeControl } from './routing/control.ts';
import { housekeeping } from './state/housekeeping.ts';
import { testHistory } from './test-history/feature.ts';
import { traces } from './traces/traces.ts';
import { deadLetters } from './work/dead-letters.ts';
import { dispatch } from './work/dispatch.ts';
import { LEAD, projectOf, shareOf } from './work/shares.ts';
import type { Term } from './work/term.ts';

export interface Listening {
  url: string;
  hooksUrl: string;
  localToken: string;
}

export class Hub {
  readonly #features: Feature[];
  readonly #servers: FastifyInstance[] = [];
  readonly #stopping = new AbortController();

  constructor(private readonly core: Core) {
    const features = [
      dispatch(core),
      catchUp(core),
      routeControl(core),
      housekeeping(core),
      deadLetters(core),
      approvals(core),
      traces(core),
      audit(core),
      replay(core),
      chains(core),
      keyManagement(core),
      observe(core),
      backup(core),
      logins(core),
      testHistory(core),
      consoleFeature(core),
      mcpEndpoint(core),
      mounts(core),
      agentCredentials(core),
      fixRequests(core),
    ];
    this.#features = [...features, doctor(core, features)];
  }

  /** `announce` is told how local commands reach the hub, before it calls itself ready. */
  async start(announce: (listening: Listening) => Promise<void>): Promise<Listening> {
    const { config } = this.core.site;
    let isAnnounced = false;
    const serveHooks = (settings: ListenerSettings) => {
      const app = createServer(this.core, settings, async () =>
        isAnnounced ? whyNotReady(this.core) : 'the hub is starting',
      );
      this.#servers.push(app);
      for (const feature of this.#features) feature.onHooks?.(app);
      app.register(hookRoutes(this.core));
      return app;
    };

    const main = serveHooks(config.access);
    const hooks = hooksListenerOf(config);
    main.register(async (app) => this.#serveUsers(app));

    for (const feature of this.#features) feature.start?.(this.#stopping.signal);
    this.core.ownership.start({
      isAble: () => !this.core.index.whyUnusable,
      shares: () => this.#shares(),
      perform: (share, term) => this.#perform(share, term),
    });
    const url = await listen(main, config.listen);
    const hooksUrl = hooks ? await listen(serveHooks(hooks.settings), hooks.address) : url;
    const listening = { url, hooksUrl, localToken: this.core.access.localToken };
    const isGuarded = config.access.tls || config.access.allow;
    await announce({ ...listening, url: isGuarded ? await openSideDoor(main) : url });
    isAnnounced = true;
    return listening;
  }

  /** Finishes the work in hand, or leaves it pending for another hub. */
  async stop(): Promise<void> {
    await Promise.all([...this.#servers.map((app) => app.close()), this.core.ownership.stop()]);
    this.#stopping.abort();
    for (const feature of this.#features) await feature.close?.();
    this.core.agents.close();
    this.core.journal.close();
  }

  /** All that is not a webhook. */
  #serveUsers(app: FastifyInstance): void {
    app.addHook('onRequest', async (_request, reply) => void reply.headers(BROWSER_HEADERS));
    const operations = this.#features.flatMap(({ operations = [] }) => operations);
    app.register(apiRoutes(operations, this.core.access));
    for (const { routes } of this.#features) if (routes) app.register(async (scope) => routes(scope));
  }

  /** Work may be pending for a project that has left the config. */
  #shares(): string[] {
    const { site, index } = this.core;
    return [
      ...site.config.projects.keys(),
      undefined,
      ...index.tasks.heads().map(({ project }) => project),
    ].map(shareOf);
  }

  async #perform(share: string, term: Term): Promise<void> {
    // What the last holder finished must not look pending here.
    await this.core.journal.caughtUp();
    await Promise.all(
      this.#features.map(({ duty, own }) => (share === LEAD ? duty?.(term) : own?.(projectOf(share), term))),
    );
  }
}
