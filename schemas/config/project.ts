import { z } from 'zod';
import { Name } from '../names.ts';
import type { Claim, ProjectMatching } from './claims.ts';
import { GateSettings } from './gate.ts';
import { Limits } from './limits.ts';
import { Encoding, RepositorySettings } from './repository.ts';
import { SandboxSettings } from './sandbox.ts';
import { Duration, LabelFilter, oneOrMany, WebhookSecrets } from './values.ts';

const Texts = oneOrMany(z.string());

const Service = z.strictObject({
  paths: Texts.default([]).describe("Globs of the service's files"),
  alertLabels: LabelFilter.optional().describe("Labels that the service's alerts have"),
  dependsOn: Texts.optional().describe('The services that it calls, of this project or another'),
});

export const KnownCause = z.strictObject({
  contains: z.string().min(4).describe('Text in a failure or a log line'),
  verdict: z.enum(['infrastructure', 'flaky', 'new']).describe('What triage then says'),
  advice: z.string().optional().describe('Shown with the verdict'),
});

export const ProjectSettings = z.strictObject({
  repo: RepositorySettings.optional(),
  alertLabels: LabelFilter.optional().describe('Labels that its alerts have'),
  services: z.record(z.string(), Service).default({}).describe('The parts of a monorepo'),
  incidentsTo: oneOrMany(Name).default([]).describe('The connections that take its incidents'),
  encoding: Encoding.optional().describe(
    "Of its builds' logs, and of reports that name none; repo.encoding unless set",
  ),
  uploadSecret: WebhookSecrets.optional().describe("For its builds' uploads. It speaks for no other project"),
  limits: Limits.prefault({}),
  sandbox: SandboxSettings.optional(),
  knownCauses: z.array(KnownCause).default([]).describe('Failures that your team knows by their text'),
  quietAfter: Duration.prefault('15m').describe(
    'How long a comment waits for more of a build that does not say how many parts it has',
  ),
  gate: GateSettings.optional().describe('Set commit statuses, such as signalbox/tests'),
  publicDetails: z.boolean().default(false).describe('Post log text and links in public pull requests too'),
});

/** The types of the settings that adapters add to a project. Each merges its own into this. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be merged into
export interface AdapterSettings {}

export type Project = z.infer<typeof ProjectSettings> &
  AdapterSettings & {
    name: string;
    /** By the connection's name. */
    claims?: ReadonlyMap<string, Claim>;
  };

/** `settings` must hold those that the adapters add. `adapters` are by their connections' names. */
export function projectOf(
  name: string,
  settings: z.infer<typeof ProjectSettings>,
  adapters: ReadonlyMap<string, { projects?: ProjectMatching }>,
): Project {
  const claims = new Map<string, Claim>();
  for (const [connection, { projects }] of adapters) {
    const claim = projects?.claim(settings);
    if (claim) claims.set(connection, claim);
  }
  const project: Omit<Project, keyof AdapterSettings> = { ...settings, name, claims };
  return project as Project;
}

export const outputEncodingOf = (project: Project | undefined): string | undefined =>
  project?.encoding ?? project?.repo?.encoding;
