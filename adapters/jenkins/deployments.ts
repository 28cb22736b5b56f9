import { z } from 'zod';
import { globMatcher } from '../../schemas/config/matching.ts';
import { BadInput } from '../../schemas/errors.ts';
import type { DeploymentEvent, DraftEvent, References } from '../../schemas/events.ts';
import type { Labels } from '../../schemas/names.ts';
import type { Translation, Webhook } from '../../schemas/ports/receive.ts';
import { shortCommit } from '../../text/wording.ts';
import { isProductionName } from '../kit/payload/environment.ts';
import { readAs, readJson } from '../kit/payload/json.ts';
import { SenderTime } from '../kit/payload/time.ts';
import { webUrl } from '../kit/payload/url.ts';
import { CommitField, Field, givenFields, JobField, NumberField } from './fields.ts';
import { buildOf, jobNamed } from './jobs.ts';
import { commitIn, withoutLogin } from './revision.ts';

/** With nothing to tell two posts apart, those within one such period are copies, and a later one is a rollback. */
const COPY_PERIOD_MS = 10 * 60_000;

export const DeployJob = z
  .preprocess(
    (entry) => (typeof entry === 'string' ? { job: entry } : entry),
    z.strictObject({
      job: z.string().min(1).describe('A glob of full job names'),
      environment: z.string().default('production').describe('Where it deploys to'),
      production: z
        .boolean()
        .optional()
        .describe('Whether that is production. Told from its name unless set'),
      service: z.string().optional().describe('What it deploys'),
      parameters: z
        .partialRecord(z.enum(['environment', 'service', 'commit', 'version']), z.string())
        .default({})
        .describe('The build parameters that hold these, for a job that is told what to deploy'),
    }),
  )
  .transform((entry) => ({ ...entry, matches: globMatcher([entry.job]) }));
export type DeployJob = z.output<typeof DeployJob>;

type Deployment = Pick<DeploymentEvent, 'environment' | 'version' | 'refs' | 'url'> & {
  production?: boolean;
  timestamp?: string;
};

function eventOf(deployment: Deployment): DraftEvent {
  const { environment, version, refs } = deployment;
  const what = [
    refs.service ?? refs.build?.job ?? refs.repository,
    version ?? (refs.commit && shortCommit(refs.commit)),
  ];
  return {
    ...deployment,
    type: 'deployment',
    title: ['Deployed', ...what, 'to', environment].filter(Boolean).join(' '),
    source: { component: 'jenkins' },
    from_fork: false,
    production: deployment.production ?? isProductionName(environment),
  };
}

/** A successful build of a job in `deployJobs`. */
export function deploymentOf(
  job: DeployJob,
  { refs, timestamp }: { refs: References; timestamp?: string },
  parameters: Labels,
): DraftEvent {
  const told = (field: keyof DeployJob['parameters']) => parameters[job.parameters[field] ?? ''] || undefined;
  return eventOf({
    environment: told('environment') ?? job.environment,
    production: job.production,
    version: told('version'),
    timestamp,
    url: refs.build?.url,
    refs: {
      ...refs,
      service: told('service') ?? job.service,
      commit: commitIn(told('commit')) ?? refs.commit,
    },
  });
}

const Posted = z
  .object({
    environment: Field.default('production'),
    production: z.stringbool().optional(),
    commit: CommitField.optional(),
    version: Field.optional(),
    service: Field.optional(),
    repository: Field.transform(withoutLogin).optional(),
    job: JobField.optional(),
    build: NumberField.optional(),
    id: Field.optional(),
    url: Field.optional(),
    time: z.preprocess((time) => (/^\d+$/.test(String(time)) ? Number(time) : time), SenderTime).optional(),
  })
  .refine(({ commit, version }) => commit ?? version, 'give the commit or the version that was deployed')
  .refine(({ job, build }) => (job === undefined) === (build === undefined), 'give job and build together');

function fieldsIn(body: Buffer): object {
  const text = body.toString().trim();
  if (!/^[{[]/.test(text)) return Object.fromEntries(new URLSearchParams(text));
  const json = readJson(body);
  if (json instanceof Object && !Array.isArray(json)) return json;
  throw new BadInput('the body is not a deployment: send one JSON object');
}

/** A plain POST, with its fields as JSON, as a form or in the query. */
export function translateDeployment({ query, body }: Webhook): Translation {
  const fields = { ...givenFields(query), ...givenFields(fieldsIn(body)) };
  const {
    job,
    build: number,
    id,
    url,
    time,
    commit,
    service,
    repository,
    ...rest
  } = readAs(Posted, fields, 'a deployment');
  const build = job !== undefined && number !== undefined ? buildOf(jobNamed(job), number) : undefined;
  const occasion = id ?? build?.path ?? time ?? Math.floor(Date.now() / COPY_PERIOD_MS);
  return {
    identity: [repository, service, rest.environment, commit, rest.version, occasion].map((part) =>
      String(part ?? ''),
    ),
    event: eventOf({
      ...rest,
      timestamp: time,
      url: webUrl(url)?.href,
      refs: { repository, commit, service, build },
    }),
  };
}
