import { z } from 'zod';
import { CommitId } from '../../schemas/names.ts';
import type { Deployment } from '../kit/forge/forge.ts';
import { Account } from '../kit/forge/github-style/payloads.ts';
import { first, type Rest } from '../kit/forge/rest.ts';
import { SenderTime } from '../kit/payload/time.ts';

/** GitHub lists deployments by when they began, and one may wait this long for its approval. */
const LONGEST_DEPLOYMENT_MS = 24 * 3_600_000;

export const Deployed = z.object({
  id: z.number(),
  sha: CommitId,
  ref: z.string().optional(),
  environment: z.string(),
  production_environment: z.boolean().optional(),
  creator: Account.nullish(),
  created_at: SenderTime,
  updated_at: SenderTime,
});

export const DeploymentStatus = z.object({
  state: z.string(),
  environment: z.string().nullish(),
  log_url: z.string().nullish(),
  created_at: SenderTime,
});

export function succeeded(
  repository: string,
  deployed: z.infer<typeof Deployed>,
  status: z.infer<typeof DeploymentStatus>,
): Deployment {
  return {
    repository,
    id: deployed.id,
    environment: status.environment || deployed.environment,
    isProduction: deployed.production_environment,
    commit: deployed.sha,
    ref: deployed.ref,
    finishedAt: status.created_at,
    user: deployed.creator?.login,
    url: status.log_url || undefined,
  };
}

export async function* deploymentsSince(rest: Rest, repository: string, since: Date) {
  const isBefore = (time: string | undefined, margin = 0) =>
    time !== undefined && Date.parse(time) < since.getTime() - margin;
  for await (const deployed of rest.list(Deployed, '/deployments')) {
    if (isBefore(deployed.created_at, LONGEST_DEPLOYMENT_MS)) return;
    if (isBefore(deployed.updated_at)) continue;
    const statuses = rest.list(DeploymentStatus, `/deployments/${deployed.id}/statuses`);
    const success = await first(statuses, ({ state }) => state === 'success');
    if (success && !isBefore(success.created_at)) yield succeeded(repository, deployed, success);
  }
}
