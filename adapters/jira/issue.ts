import { z } from 'zod';
import type { IssueCreatedEvent } from '../../schemas/events.ts';
import { SenderTime } from '../kit/payload/time.ts';
import { AdfNode, plainFromAdf } from './text/from-adf.ts';
import { plainFromWiki } from './text/from-wiki.ts';

/** Fields differ by product, version and screen, so one that is missing or odd counts as not set. */
export const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

const Text = lenient(z.string());
const Name = z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]);
const Names = z.array(Name).catch([]);

/** Automation writes ids as numbers. */
export const Id = z.union([z.string().min(1), z.number()]).transform(String);

export const RichText = z
  .union([z.string().transform(plainFromWiki), AdfNode.transform(plainFromAdf)])
  .catch('');

export const User = z.object({ accountId: Text, name: Text, accountType: Text, displayName: Text });
export type User = z.infer<typeof User>;

/** Cloud knows people by `accountId`, Data Center by `name`. */
export const idOf = (user: User | undefined) => user?.accountId ?? user?.name;

const Fields = z.object({
  summary: z.string().catch(''),
  description: RichText,
  project: lenient(z.object({ key: z.string(), projectTypeKey: Text })),
  issuetype: lenient(
    z.object({ name: Text, subtask: lenient(z.boolean()), hierarchyLevel: lenient(z.number()) }),
  ),
  priority: lenient(Name),
  status: lenient(z.object({ name: Text, statusCategory: lenient(z.object({ key: z.string() })) })),
  labels: Names,
  components: Names,
  security: z.unknown().optional(),
  issuerestriction: lenient(z.object({ issuerestrictions: z.record(z.string(), z.unknown()) })),
  creator: lenient(User),
  reporter: lenient(User),
  created: lenient(SenderTime),
  updated: lenient(SenderTime),
  resolutiondate: lenient(SenderTime),
});

export const FIELDS = Object.keys(Fields.shape).join();

export const Issue = z.object({
  id: lenient(Id),
  key: z.string().regex(/^[\p{L}\p{N}_-]{1,255}$/u, 'is not an issue key, such as SHOP-12'),
  fields: z.preprocess((fields) => fields ?? {}, Fields),
});
export type Issue = z.infer<typeof Issue>;

export const browseUrl = (siteUrl: string, key: string) => `${siteUrl.replace(/\/$/, '')}/browse/${key}`;

export const numberOf = (key: string): number => Number(key.slice(key.lastIndexOf('-') + 1));

/** Company-managed projects restrict an issue by a security level, and team-managed ones by lists of roles. */
export const isRestricted = ({ security, issuerestriction }: Issue['fields']): boolean =>
  Boolean(security) ||
  Object.values(issuerestriction?.issuerestrictions ?? {})
    .flat()
    .some(Boolean);

export const contentOf = ({ key, fields }: Issue): IssueCreatedEvent['issue'] => ({
  key,
  project: fields.project?.key ?? key.replace(/-\d+$/, ''),
  summary: fields.summary,
  description: fields.description,
  kind: fields.issuetype?.name,
  priority: fields.priority,
  labels: fields.labels,
  components: fields.components,
  restricted: isRestricted(fields),
});
