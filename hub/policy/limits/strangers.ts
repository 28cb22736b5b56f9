import { z } from 'zod';
import type { Project } from '../../../schemas/config/project.ts';
import type { Event } from '../../../schemas/events.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import type { Setup } from '../setup.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  state: State;
}

/** The commits from forks that a maintainer has allowed. */
export function allowedCommits({ state, keyring, setup }: Parts) {
  const table = state.table('allowed', z.boolean());
  const nameOf = (project: string, commit: string) =>
    keyring.hash('allowed', setup.names.idOf('projects', project), commit);
  return {
    allow: (project: string, commit: string) => table.update(nameOf(project, commit), () => true),
    has: async (project: string, commit: string) => (await table.get(nameOf(project, commit))) ?? false,
  };
}

/** Whether anyone at all may have written the event's code. A pull request that its forge has not confirmed counts too. */
export async function isFromStranger(
  parts: Parts,
  event: Event,
  project: Project | undefined,
): Promise<boolean> {
  const { pull_request, commit } = event.refs;
  const isUnconfirmed = pull_request && project?.repo?.forge && !pull_request.head_commit;
  if (!event.from_fork && !isUnconfirmed) return false;
  return !(project && commit && (await allowedCommits(parts).has(project.name, commit)));
}
