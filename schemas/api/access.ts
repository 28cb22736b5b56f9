import { z } from 'zod';
import { ROLES } from './roles.ts';

/** Who is asking. */
export const Principal = z.object({
  name: z.string(),
  role: z.enum(ROLES),
  projects: z
    .array(z.string())
    .describe('Globs of project names. Only `*` reaches what belongs to no project'),
});
export type Principal = z.infer<typeof Principal>;

export const TokenInfo = Principal.extend({
  created: z.string(),
  created_by: z.string(),
  expires: z.string().optional(),
  held: z
    .boolean()
    .optional()
    .describe(
      'It came back with a restore and may have been revoked, so it does not work until it is confirmed',
    ),
});
export type TokenInfo = z.infer<typeof TokenInfo>;

export const NewToken = TokenInfo.extend({
  token: z.string().describe('Shown this once'),
});
export type NewToken = z.infer<typeof NewToken>;

export const LoginMethods = z.object({
  oidc: z.boolean(),
});
export type LoginMethods = z.infer<typeof LoginMethods>;

/** Why a login by OIDC ended on the login page again. */
export type LoginFailure = 'no_role' | 'provider';
