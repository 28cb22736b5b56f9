import { Link } from 'react-router';
import type { BuildOfTrace } from '../../schemas/api/gate.ts';
import { PAGES } from '../../schemas/api/pages.ts';
import { shortCommit } from '../../text/wording.ts';

/** A job's name has the slashes of its branch escaped. */
export const jobName = (job: string): string => job.replaceAll('%2F', '/');

export const buildName = ({ job, number }: BuildOfTrace): string =>
  job ? `${jobName(job)} #${number}` : 'A build';

export const searchUrl = (q: string, project: string | undefined): string =>
  `${PAGES.traces}?${new URLSearchParams({ q, ...(project && { project }) })}`;

/** It leads to the commit's traces. */
export const CommitLink = ({ commit, project }: { commit?: string; project?: string }) =>
  commit && (
    <Link className="commit" to={searchUrl(commit, project)} title={commit}>
      {shortCommit(commit)}
    </Link>
  );
