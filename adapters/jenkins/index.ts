import { z } from 'zod';
import { oneOrMany, Secret } from '../../schemas/config/values.ts';
import { defineAdapter } from '../../schemas/ports/adapter.ts';
import type { Receiver } from '../../schemas/ports/receive.ts';
import { HttpClient, httpSettings } from '../kit/http/client.ts';
import { authorizationOf } from '../kit/http/login.ts';
import { JenkinsApi } from './api.ts';
import { completeBuild } from './complete.ts';
import { DeployJob, translateDeployment } from './deployments.ts';
import { buildDescriptions } from './description.ts';
import { translateLintUpload } from './lint-upload.ts';
import { missedBuilds } from './missed.ts';
import { translateNotification } from './notification.ts';
import { jenkinsProjects } from './projects.ts';
import { checkJenkins, discoverJobs } from './setup.ts';
import { buildTools } from './tools.ts';
import { translateUpload } from './upload.ts';

const receiverFor = (deployJobs: DeployJob[]): Receiver => ({
  uploads: ['junit', 'sarif', 'deployment'],
  translate(webhook, reception) {
    if (webhook.endpoint === 'junit') return translateUpload(webhook, reception);
    if (webhook.endpoint === 'sarif') return translateLintUpload(webhook);
    if (webhook.endpoint === 'deployment') return translateDeployment(webhook);
    return translateNotification(webhook, deployJobs);
  },
});

export default defineAdapter({
  settings: z
    .strictObject({
      ...httpSettings,
      user: z.string().min(1).optional().describe('Without one, reads are anonymous and nothing is written'),
      token: Secret.optional().describe('An API token of that user. A password will not do'),
      deployJobs: oneOrMany(DeployJob)
        .default([])
        .describe('Jobs whose successful builds are deployments. An entry may be just its `job`'),
    })
    .refine(
      ({ user, token }) => (user === undefined) === (token === undefined),
      'give user and token together',
    ),
  projects: jenkinsProjects,

  connect({ url, deployJobs, ...settings }, { name }) {
    const receiver = receiverFor(deployJobs);
    if (!url) return { receiver };

    const headers = () => authorizationOf(settings);
    const api = new JenkinsApi(new HttpClient({ ...settings, url, service: 'Jenkins', headers }));
    const hasToken = settings.token !== undefined;
    return {
      receiver,
      tools: buildTools(api, name, hasToken),
      comments: hasToken ? { build: buildDescriptions(api) } : undefined,
      complete: (event, project, signal) => completeBuild(api, event, project, signal),
      missed: (since, projects, signal) => missedBuilds(api, { since, projects, deployJobs }, signal),
      check: (projects) => checkJenkins(api, hasToken, projects),
      discover: () => discoverJobs(api),
    };
  },
});
