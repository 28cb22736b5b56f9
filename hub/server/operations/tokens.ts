import type { Logger } from 'pino';
import { z } from 'zod';
import { NewToken, TokenInfo } from '../../../schemas/api/access.ts';
import { Rights } from '../../../schemas/config/access.ts';
import { Duration } from '../../../schemas/config/values.ts';
import { Forbidden } from '../../../schemas/errors.ts';
import { Ledger } from '../../audit/removal/ledger.ts';
import type { Access } from '../../policy/access/access.ts';
import { covers, type Principal } from '../../policy/access/principal.ts';
import { nameTaken, noSuchToken } from '../../policy/access/tokens.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import { actionRecord, recordChange } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { type Operation, operation } from '../operation.ts';

interface Parts {
  setup: Setup;
  log: Logger;
  access: Access;
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

/** It has no colon, so a token cannot pose as `local:…` or `oidc:…` in the journal. */
const TokenName = z
  .string()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{M}\p{N} _.@+-]{0,99}$/u,
    'use up to 100 letters, digits, spaces and _.@+-, starting with a letter or digit',
  );
const Lifetime = Duration.refine((ms) => ms > 0 && ms <= 3650 * 86_400_000, 'choose up to 3650d');

export function tokenOperations(parts: Parts): Operation[] {
  const { tokens } = parts.access;
  const ledger = new Ledger(parts);

  async function change(name: string, principal: Principal, action: string, make: () => Promise<void>) {
    const token = await tokens.named(name);
    if (!token || !covers(principal, token.projects)) throw noSuchToken(name);
    await recordChange(parts, actionRecord(principal, action, name));
    await make();
    await ledger.updateOrWarn();
  }

  return [
    operation({
      method: 'POST',
      path: '/tokens',
      summary: 'Create a token; the answer is the only place where it is shown',
      permission: 'administer',
      input: z.object({ name: TokenName, ...Rights.shape, expires_in: Lifetime.optional() }),
      output: NewToken,
      async run({ name, role, projects, expires_in }, principal) {
        if (!covers(principal, projects))
          throw new Forbidden(`you can give access only within ${principal.projects.join(', ')}`);
        if (await tokens.named(name)) throw nameTaken(name);

        const now = Date.now();
        const info = {
          name,
          role,
          projects,
          created: new Date(now).toISOString(),
          created_by: principal.name,
          expires: expires_in ? new Date(now + expires_in).toISOString() : undefined,
        };
        const subject = `${name} (${role} of ${projects.join(', ')})`;
        await recordChange(parts, actionRecord(principal, 'create token', subject));
        return { token: await tokens.create(info), ...info };
      },
    }),
    operation({
      method: 'GET',
      path: '/tokens',
      summary: 'List the tokens that lie within your projects',
      permission: 'administer',
      input: z.object({}),
      output: z.object({ tokens: z.array(TokenInfo) }),
      run: async (_, principal) => ({
        tokens: (await tokens.list()).filter(({ projects }) => covers(principal, projects)),
      }),
    }),
    operation({
      method: 'DELETE',
      path: '/tokens/:name',
      summary: 'Revoke a token, and end the logins made with it',
      permission: 'administer',
      input: z.object({ name: TokenName }),
      output: z.object({ name: z.string(), revoked: z.boolean() }),
      async run({ name }, principal) {
        await change(name, principal, 'revoke token', () => tokens.revoke(name));
        return { name, revoked: true };
      },
    }),
    operation({
      method: 'POST',
      path: '/tokens/:name/confirm',
      summary: 'Let a token work again that has been held since a restore',
      permission: 'administer',
      input: z.object({ name: TokenName }),
      output: z.object({ name: z.string(), confirmed: z.boolean() }),
      async run({ name }, principal) {
        await change(name, principal, 'confirm token', () => tokens.setHeld(name, false));
        return { name, confirmed: true };
      },
    }),
  ];
}
