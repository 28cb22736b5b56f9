import type { FastifyInstance } from 'fastify';
import type { ListenerSettings } from '../../schemas/config/access.ts';
import type { Access } from '../policy/access/access.ts';
import { apiRoutes } from './api/api.ts';
import type { Feature } from './feature.ts';
import { BROWSER_HEADERS } from './http/headers.ts';
import { hookRoutes } from './http/hooks.ts';
import { openLocalListener } from './http/local-listener.ts';
import { whyNotReady } from './http/readiness.ts';
import { createServer, hooksListenerOf, listen } from './http/server.ts';

type Parts = { access: Access } & Parameters<typeof createServer>[0] &
  Parameters<typeof whyNotReady>[0] &
  Parameters<typeof hookRoutes>[0];

export interface Listening {
  url: string;
  hooksUrl: string;
  localToken: string;
}

/** The hub's ports: one for everything, and perhaps another for webhooks alone. */
export class Listeners {
  readonly #servers: FastifyInstance[] = [];
  #isAnnounced = false;

  constructor(
    private readonly parts: Parts,
    private readonly features: Feature[],
  ) {}

  /** `announce` is told how local commands reach the hub, before it calls itself ready. */
  async open(announce: (listening: Listening) => Promise<void>): Promise<Listening> {
    const { config } = this.parts.setup;
    const main = this.#serveHooks(config.access);
    main.register(async (app) => this.#serveUsers(app));
    const url = await listen(main, config.listen);
    const hooks = hooksListenerOf(config);
    const hooksUrl = hooks ? await listen(this.#serveHooks(hooks.settings), hooks.address) : url;

    const listening = { url, hooksUrl, localToken: this.parts.access.localToken };
    const isGuarded = config.access.tls || config.access.allow;
    await announce({ ...listening, url: isGuarded ? await openLocalListener(main) : url });
    this.#isAnnounced = true;
    return listening;
  }

  async close(): Promise<void> {
    await Promise.all(this.#servers.map((app) => app.close()));
  }

  #serveHooks(settings: ListenerSettings): FastifyInstance {
    const app = createServer(this.parts, settings, async () =>
      this.#isAnnounced ? whyNotReady(this.parts) : 'the hub is starting',
    );
    this.#servers.push(app);
    for (const feature of this.features) feature.onHooks?.(app);
    app.register(hookRoutes(this.parts));
    return app;
  }

  /** All that is not a webhook. */
  #serveUsers(app: FastifyInstance): void {
    app.addHook('onRequest', async (_request, reply) => void reply.headers(BROWSER_HEADERS));
    const operations = this.features.flatMap(({ operations = [] }) => operations);
    app.register(apiRoutes(operations, this.parts.access));
    for (const { routes } of this.features) if (routes) app.register(async (scope) => routes(scope));
  }
}
