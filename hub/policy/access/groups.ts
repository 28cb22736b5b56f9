import type { OidcSettings } from '../../../schemas/config/access.ts';
import type { Principal } from './principal.ts';

/** A person has one role: that of their first listed group. Their other groups of that role add projects. */
export function rightsOf(
  groups: string[],
  oidc: Pick<OidcSettings, 'groups'> | undefined,
): Omit<Principal, 'name'> | undefined {
  const matching = oidc?.groups.filter(({ group }) => groups.includes(group)) ?? [];
  const role = matching[0]?.role;
  const projects = matching.flatMap((each) => (each.role === role ? each.projects : []));
  return role && { role, projects };
}
