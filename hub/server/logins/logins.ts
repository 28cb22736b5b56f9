import type { Logger } from 'pino';
import type { Chores } from '../../basics/chores.ts';
import type { Access } from '../../policy/access/access.ts';
import { HOUR } from '../../policy/limits/quotas.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import type { Feature } from '../feature.ts';
import { tokenOperations } from '../operations/tokens.ts';
import { sessionRoutes } from './session-routes.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  chores: Chores;
  access: Access;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
}

export function logins(parts: Parts): Feature {
  const forget = () => parts.access.sessions.forgetExpired(parts);
  return {
    operations: tokenOperations(parts),
    async routes(app) {
      sessionRoutes(parts, app);
      const { oidc } = parts.setup.config.access;
      if (oidc) (await import('./oidc-routes.ts')).oidcRoutes(parts, oidc, app);
    },
    lead: ({ ending }) =>
      parts.chores.repeat({ name: 'forget old logins', everyMs: HOUR, run: forget }, ending),
  };
}
