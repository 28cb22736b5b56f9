import { Refused } from '../../../schemas/errors.ts';
import type { Translation } from '../../../schemas/ports/receive.ts';
import type { Forge, Repository } from './forge.ts';
import { deploymentOf, reviewOf } from './translations.ts';

async function* missedIn(component: string, repository: Repository, since: Date): AsyncIterable<Translation> {
  const { name, visibility } = await repository.describe();
  for await (const pull of repository.openPullRequests()) {
    if (!pull.updatedAt || new Date(pull.updatedAt) < since) break;
    yield reviewOf(component, { ...pull, repository: name, visibility });
  }
  for await (const deployment of repository.deployments?.(since) ?? [])
    yield deploymentOf(component, { ...deployment, repository: name, visibility });
}

/** What the webhooks since a time would have said. A repository that refuses us does not hold up the others. */
export async function* missed(forge: Forge, names: string[], since: Date, signal: AbortSignal) {
  // Forges keep times in whole seconds.
  const from = new Date(since.getTime() - since.getMilliseconds());
  for (const name of names) {
    try {
      yield* missedIn(forge.component, forge.repository(name, signal), from);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      yield { ignored: `${name} could not be caught up: ${error.message}` };
    }
  }
}
