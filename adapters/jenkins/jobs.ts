import type { BuildRef } from '../../schemas/events.ts';
import { percentDecoded } from '../../text/decode.ts';

/** A matrix cell (`os=linux`) or Maven module (`group$artifact`) stands directly under its job, with no `job/`. */
const SUB_JOB = /^[^/]+[=$]/;

export interface Job {
  /** With its folders, as `JOB_NAME` has it: the branch `feature/x` of `shop` is `shop/feature%2Fx`. */
  name: string;
  /** Relative to Jenkins, and ending in a slash. */
  path: string;
}

export const isJobName = (name: string): boolean => name.split('/').every((part) => !/^\.{0,2}$/.test(part));

export const jobNamed = (name: string): Job => ({
  name,
  path: name
    .split('/')
    .map((part) => `job/${encodeURIComponent(part)}/`)
    .join(''),
});

/**
 * The job in a URL of a job or build. Its escaping is passed on as it came, while its host, its views and
 * whatever follows it are dropped: a payload chooses a job, and never where or what we call.
 */
export function jobAt(url: string): Job | undefined {
  const segments = (URL.parse(url, 'http://jenkins')?.pathname ?? '').split('/').filter(Boolean);
  const parts: string[] = [];
  let path = '';
  for (let at = 0; at < segments.length; at++) {
    const [segment = '', next] = [segments[at], segments[at + 1]];
    if (segment === 'view') at++;
    else if (segment === 'job' && next) {
      parts.push(next);
      path += `job/${next}/`;
      at++;
    } else if (path && SUB_JOB.test(percentDecoded(segment))) {
      parts.push(segment);
      path += `${segment}/`;
    } else if (path) break;
  }
  const name = parts.map((part) => percentDecoded(part).replaceAll('/', '%2F')).join('/');
  return path ? { name, path } : undefined;
}

export const buildOf = ({ name, path }: Job, number: number): BuildRef => ({
  job: name,
  number,
  path: `${path}${number}/`,
});

export const jobOf = ({ job, path }: BuildRef): Job => jobAt(path ?? '') ?? jobNamed(job);

export const pathOf = (build: BuildRef): string => `${jobOf(build).path}${build.number}/`;

/** The last part of a multibranch job's name is its branch or pull request. */
export const leafOf = (job: string): string => percentDecoded(job.slice(job.lastIndexOf('/') + 1));
