import { z } from 'zod';
import type { ProjectMatching } from '../../schemas/config/claims.ts';
import { globMatcher } from '../../schemas/config/matching.ts';
import { oneOrMany } from '../../schemas/config/values.ts';

const settings = {
  jenkinsJobs: oneOrMany(z.string())
    .default([])
    .describe('Globs of full job names. `*` stays within a folder, `**` crosses folders, `!` excludes'),
};

declare module '../../schemas/config/project.ts' {
  interface AdapterSettings extends z.output<z.ZodObject<typeof settings>> {}
}

export const jenkinsProjects: ProjectMatching<typeof settings> = {
  settings,
  claim({ jenkinsJobs }) {
    if (jenkinsJobs.length === 0) return undefined;
    const ownsJob = globMatcher(jenkinsJobs);
    return {
      score: ({ refs: { build } }) => (build && ownsJob(build.job) ? 1 : 0),
      names: jenkinsJobs.filter((glob) => !glob.startsWith('!')),
    };
  },
};
