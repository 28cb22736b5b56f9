import type { Core, Feature } from '../core.ts';
import { HOUR } from '../limits/quotas.ts';
import { sessionRoutes } from './session-routes.ts';
import { tokenOperations } from './token-operations.ts';

export function logins(core: Core): Feature {
  const forget = () => core.access.sessions.forgetExpired(core);
  return {
    operations: tokenOperations(core),
    async routes(app) {
      sessionRoutes(core, app);
      const { oidc } = core.site.config.access;
      if (oidc) (await import('./oidc-routes.ts')).oidcRoutes(core, oidc, app);
    },
    duty: ({ ending }) =>
      core.chores.repeat({ name: 'forget old logins', everyMs: HOUR, run: forget }, ending),
  };
}
