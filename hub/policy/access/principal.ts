import type { Principal } from '../../../schemas/api/access.ts';
import {
  exclusionsOf,
  may,
  type Permission,
  ROLES_THAT_MAY,
  seesEverything,
} from '../../../schemas/api/roles.ts';
import { globMatcher } from '../../../schemas/config/matching.ts';
import { Forbidden } from '../../../schemas/errors.ts';
import { Name } from '../../../schemas/names.ts';

export { may, type Permission, type Principal, seesEverything };

/** Lists ask once for each row, so the globs are compiled once for each principal. */
const matchers = new WeakMap<string[], (project: string) => boolean>();

export function sees(principal: Principal, project: string | null | undefined): boolean {
  if (seesEverything(principal)) return true;
  const matches = matchers.get(principal.projects) ?? globMatcher(principal.projects);
  matchers.set(principal.projects, matches);
  return !!project && matches(project);
}

/**
 * Whether `projects` can never reach further than the principal does, whatever projects are added later.
 * Two different globs are not compared: each must be a plain name, or one of the principal's own.
 */
export function covers(principal: Principal, projects: string[]): boolean {
  if (seesEverything(principal)) return true;
  const keepsExclusions = exclusionsOf(principal.projects).every((glob) => projects.includes(glob));
  const wanted = projects.filter((glob) => !glob.startsWith('!'));
  const isWithin = (glob: string) =>
    Name.safeParse(glob).success
      ? sees(principal, glob)
      : keepsExclusions && principal.projects.includes(glob);
  return wanted.length > 0 && wanted.every(isWithin);
}

export function requirePermission(principal: Principal, permission: Permission): void {
  if (!may(principal, permission))
    throw new Forbidden(`this needs the role ${ROLES_THAT_MAY[permission].join(' or ')}`);
}
