import { z } from 'zod';
import { globMatcher } from '../../schemas/config/matching.ts';
import type { Project } from '../../schemas/config/project.ts';
import { messageOf } from '../../schemas/errors.ts';
import type { Check, Discovery } from '../../schemas/ports/adapter.ts';
import { counted } from '../../text/wording.ts';
import type { JenkinsApi } from './api.ts';
import { listJobs } from './folders.ts';

const WHO_AM_I = { tree: 'name', answer: z.object({ name: z.string() }) };

async function checkJobs(api: JenkinsApi, projects: Project[]): Promise<Check[]> {
  const withJobs = projects.filter(({ jenkinsJobs }) => jenkinsJobs.length > 0);
  const names: string[] = [];
  for await (const { name } of listJobs(
    api,
    withJobs.flatMap(({ jenkinsJobs }) => jenkinsJobs),
  ))
    names.push(name);

  return withJobs.map(({ name, jenkinsJobs }) => {
    const matches = globMatcher(jenkinsJobs);
    const found = names.filter((job) => matches(job)).length;
    return {
      subject: `jobs of ${name}`,
      ok: found > 0,
      detail:
        found > 0
          ? `${counted(found, 'job')} can be read`
          : `no job matches ${jenkinsJobs.join(', ')}; write full names with their folders, such as "shop/**", and give the user Job/Read on them`,
    };
  });
}

export async function checkJenkins(
  api: JenkinsApi,
  hasToken: boolean,
  projects: Project[],
): Promise<Check[]> {
  try {
    const { name } = await api.ask('whoAmI/', WHO_AM_I);
    const login =
      name !== 'anonymous'
        ? { ok: true, detail: `logged in as ${name}, who needs Run/Update to write a verdict on a build` }
        : hasToken
          ? {
              ok: false,
              detail:
                'Jenkins did not see the token; a proxy in front of it may drop the Authorization header',
            }
          : { ok: true, detail: 'reading anonymously; set user and token to write verdicts on builds' };
    return [{ subject: 'login', ...login }, ...(await checkJobs(api, projects))];
  } catch (error) {
    const detail = `${messageOf(error)}; url is Jenkins's root, and token an API token of a user with Overall/Read`;
    return [{ subject: 'login', ok: false, detail }];
  }
}

/** A multibranch project is one entry, with a glob for a name, since its branches come and go. */
export async function discoverJobs(api: JenkinsApi): Promise<Discovery> {
  const jobs = new Map<string, Set<string>>();
  for await (const { name, branchOf, repositoryUrls } of listJobs(api, ['**'])) {
    const key = branchOf ? `${branchOf}/*` : name;
    jobs.set(key, new Set([...(jobs.get(key) ?? []), ...repositoryUrls]));
  }
  return { jobs: [...jobs].map(([name, urls]) => ({ name, repositoryUrls: [...urls] })) };
}
