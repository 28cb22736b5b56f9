import { z } from 'zod';
import { CommitId } from '../../schemas/names.ts';
import type { ChangedFile, Comment } from '../kit/forge/forge.ts';
import { SenderTime } from '../kit/payload/time.ts';
import { Account, MergeRequest } from './payloads.ts';

const Access = z.object({ access_level: z.number() }).nullish();

export const Project = z.object({
  path_with_namespace: z.string(),
  visibility: z.string().optional(),
  default_branch: z.string().nullish(),
  permissions: z.object({ project_access: Access, group_access: Access }).optional(),
});

export const Request = MergeRequest.extend({
  sha: CommitId.nullish(),
  web_url: z.string().optional(),
  author: Account.nullish(),
  diff_refs: z
    .object({ base_sha: CommitId.nullable(), start_sha: CommitId.nullable(), head_sha: CommitId.nullable() })
    .nullish(),
});

export const Note = z
  .object({ id: z.number(), body: z.string().default(''), author: Account.nullish() })
  .transform(({ id, body, author }): Comment => ({ id: String(id), body, author: author?.login }));

export const Diff = z
  .object({ new_path: z.string(), old_path: z.string(), diff: z.string().default('') })
  .transform(
    ({ new_path, old_path, diff }): ChangedFile => ({ path: new_path, oldPath: old_path, patch: diff }),
  );

export const Deployed = z.object({
  id: z.number(),
  sha: CommitId,
  ref: z.string().optional(),
  updated_at: SenderTime,
  user: Account.nullish(),
  environment: z.object({ id: z.number(), name: z.string() }),
});

export const Environment = z.object({ tier: z.string().nullish() });
