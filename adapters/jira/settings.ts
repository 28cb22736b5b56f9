import { z } from 'zod';
import { Duration, HttpUrl, Secret } from '../../schemas/config/values.ts';
import { httpSettings } from '../kit/http/client.ts';

const TicketSettings = z.strictObject({
  project: z.string().optional().describe('For events whose project has no jiraProject'),
  issueType: z.string().default('Task'),
  fields: z.record(z.string(), z.json()).default({}).describe('Further fields of a new ticket'),
  resolveTransition: z.string().optional().describe('Left out, a resolved incident is marked and stays open'),
  reopenTransition: z.string().optional(),
  reopenWithin: Duration.prefault('7d'),
});
export type TicketSettings = z.infer<typeof TicketSettings>;

export const JiraSettings = z.strictObject({
  ...httpSettings,
  siteUrl: HttpUrl.optional().describe('Where people open issues, if `url` is a gateway'),
  user: z.string().optional().describe("On Cloud, the account's e-mail address"),
  token: Secret.optional(),
  settleTime: Duration.prefault('3s').describe('How long a write whose answer was lost may take to show'),
  tickets: TicketSettings.prefault({}),
});
export type JiraSettings = z.infer<typeof JiraSettings>;
