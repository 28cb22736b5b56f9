import { z } from 'zod';
import type { Receiver, Translation } from '../../schemas/ports/receive.ts';
import { oneLine } from '../../text/wording.ts';
import { Repo, visibilityOf } from '../kit/forge/github-style/payloads.ts';
import { kindOf, payloadOf, translateEvent } from '../kit/forge/github-style/webhook.ts';
import { deploymentOf } from '../kit/forge/translations.ts';
import { readAs, readJson } from '../kit/payload/json.ts';
import { isHmacOf } from '../kit/payload/signature.ts';
import { Deployed, DeploymentStatus, succeeded } from './deployments.ts';
import { translateWorkflowRun } from './workflow-run.ts';

const DeploymentEvent = z.object({
  deployment: Deployed,
  deployment_status: DeploymentStatus,
  repository: Repo,
});

function translateDeployment(json: unknown): Translation {
  const sent = readAs(DeploymentEvent, json, 'a deployment status event');
  const { deployment, deployment_status: status, repository } = sent;
  if (status.state !== 'success')
    return { ignored: `the deployment's state is ${oneLine(status.state, 40)}` };
  return deploymentOf('github', {
    ...succeeded(repository.full_name, deployment, status),
    visibility: visibilityOf(repository),
  });
}

export const receiver: Receiver = {
  verify: ({ headers, body }, secret) => isHmacOf(headers['x-hub-signature-256'], secret, [body], 'sha256='),
  translate({ headers, body }) {
    const json = readJson(payloadOf(body));
    const kind = headers['x-github-event'] ?? kindOf(json);
    if (kind === 'workflow_run') return translateWorkflowRun(json);
    return kind === 'deployment_status' ? translateDeployment(json) : translateEvent('github', kind, json);
  },
};
