import { Forbidden } from '../../../schemas/errors.ts';
import { type Principal, seesEverything } from './principal.ts';

/** For what cannot be kept to some projects, such as keys, backups and metrics. */
export function requireWholeHub(principal: Principal): void {
  if (!seesEverything(principal))
    throw new Forbidden('this concerns every project, so it needs access to all');
}
