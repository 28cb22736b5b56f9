import { z } from 'zod';
import { Name } from '../names.ts';
import { GateSettings } from './gate.ts';
import { Limits } from './limits.ts';
import { Encoding, RepositorySettings } from './repository.ts';
import { SandboxSettings } from './sandbox.ts';
import { LabelFilter, oneOrMany, WebhookSecrets } from './values.ts';

const Texts = oneOrMany(z.string());

const Service = z.strictObject({
  paths: Texts.default([]),
  alertLabels: LabelFilter.optional(),
  dependsOn: Texts.optional().describe('The services that it calls, of this project or another'),
});

export const KnownCause = z.strictObject({
  contains: z.string().min(4).describe('Text in a failure or a log line'),
  verdict: z.enum(['infrastructure', 'flaky', 'new']),
  advice: z.string().optional(),
});

export const ProjectSettings = z.strictObject({
  repo: RepositorySettings.optional(),
  jenkinsJobs: Texts.default([]),
  jiraProject: z.string().optional(),
  jiraComponents: Texts.optional(),
  jiraLabels: Texts.optional(),
  alertLabels: LabelFilter.optional(),
  services: z.record(z.string(), Service).default({}),
  incidentsTo: oneOrMany(Name).default([]),
  encoding: Encoding.optional().describe(
    "Of its builds' logs, and of reports that name none; repo.encoding unless set",
  ),
  uploadSecret: WebhookSecrets.optional(),
  limits: Limits.prefault({}),
  sandbox: SandboxSettings.optional(),
  knownCauses: z.array(KnownCause).default([]),
  gate: GateSettings.optional().describe('Set commit statuses, such as signalbox/tests'),
  publicDetails: z.boolean().default(false).describe('Post log text and links in public pull requests too'),
});

export type Project = z.infer<typeof ProjectSettings> & { name: string };

export const outputEncodingOf = (project: Project | undefined): string | undefined =>
  project?.encoding ?? project?.repo?.encoding;
