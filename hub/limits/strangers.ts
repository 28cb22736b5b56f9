import { z } from 'zod';
import type { Project } from '../../schemas/config/project.ts';
import type { Grant } from '../../schemas/declaration.ts';
import type { Event } from '../../schemas/events.ts';
import type { Core } from '../core.ts';

/** The commits from forks that a maintainer has allowed. */
export function allowedCommits({ state, keyring, site }: Pick<Core, 'state' | 'keyring' | 'site'>) {
  const table = state.table('allowed', z.boolean());
  const nameOf = (project: string, commit: string) =>
    keyring.hash('allowed', site.names.idOf('projects', project), commit);
  return {
    allow: (project: string, commit: string) => table.update(nameOf(project, commit), () => true),
    has: async (project: string, commit: string) => (await table.get(nameOf(project, commit))) ?? false,
  };
}

/** Whether anyone at all may have written the event's code. A pull request that its forge has not confirmed counts too. */
export async function isFromStranger(
  core: Pick<Core, 'state' | 'keyring' | 'site'>,
  event: Event,
  project: Project | undefined,
): Promise<boolean> {
  const { pull_request, commit } = event.refs;
  const isUnconfirmed = pull_request && project?.repo?.forge && !pull_request.head_commit;
  if (!event.from_fork && !isUnconfirmed) return false;
  return !(project && commit && (await allowedCommits(core).has(project.name, commit)));
}

/** Takes from a grant what this event must not have: a stranger could steer a model, and a restricted issue must stay put. */
export async function narrowGrant(core: Core, grant: Grant, event: Event): Promise<Grant> {
  const isRestricted = event.type === 'issue_created' && event.issue.restricted;
  if (!isRestricted && !(await isFromStranger(core, event, core.site.project(event.project)))) return grant;

  const reason = isRestricted
    ? 'the issue has a security level'
    : 'the commit may come from a fork, and no maintainer has said "/signalbox allow <commit>"';
  const withheld = grant.supported.filter((tool) => {
    const contract = core.toolbox.contractOf(tool);
    return tool === 'model' || contract?.writes || contract?.runsCode;
  });
  return {
    ...grant,
    supported: grant.supported.filter((tool) => !withheld.includes(tool)),
    unsupported: [...grant.unsupported, ...withheld.map((capability) => ({ capability, reason }))],
  };
}
