import { z } from 'zod';
import { Duration, HttpUrl, Secret } from '../../schemas/config/values.ts';
import { httpSettings } from '../kit/http/client.ts';

const TicketSettings = z.strictObject({
  project: z.string().optional().describe('For events whose project has no jiraProject'),
  issueType: z.string().default('Task').describe('Its screens need Summary, Description and Labels'),
  fields: z
    .record(z.string(), z.json())
    .default({})
    .describe('Further fields of a new ticket, as the REST API takes them'),
  resolveTransition: z
    .string()
    .optional()
    .describe(
      'A transition, or the status that it leads to. Without it, a resolved incident is marked and stays open',
    ),
  reopenTransition: z
    .string()
    .optional()
    .describe('Likewise. The first that leads to an open status unless set'),
  reopenWithin: Duration.prefault('7d').describe(
    'A ticket that was closed longer ago is not reopened, and a new one is made',
  ),
});
export type TicketSettings = z.infer<typeof TicketSettings>;

export const JiraSettings = z.strictObject({
  ...httpSettings,
  siteUrl: HttpUrl.optional().describe(
    'Where people open issues, if `url` is https://api.atlassian.com/ex/jira/CLOUD_ID, as a scoped token needs',
  ),
  user: z.string().optional().describe("On Cloud, the account's e-mail address"),
  token: Secret.optional().describe('An API token on Cloud, or a personal access token on Data Center'),
  settleTime: Duration.prefault('3s').describe('How long a write whose answer was lost may take to show'),
  tickets: TicketSettings.prefault({}),
});
export type JiraSettings = z.infer<typeof JiraSettings>;
