import type { HostedDeployment, HostedPull, HostedRepository, HostedText } from './forge-state.ts';

const SITE = 'https://github.example';

const userJson = (login: string) => ({ login, type: login.endsWith('[bot]') ? 'Bot' : 'User' });

export const repositoryJson = ({ name, isPrivate }: HostedRepository) => ({
  full_name: name,
  private: isPrivate,
  default_branch: 'main',
  clone_url: `${SITE}/${name}.git`,
});

export function pullJson(repository: HostedRepository, pull: HostedPull) {
  const repo = repositoryJson(repository);
  return {
    number: pull.number,
    title: pull.title,
    body: pull.body || null,
    html_url: `${SITE}/${repository.name}/pull/${pull.number}`,
    state: pull.open ? 'open' : 'closed',
    merged_at: pull.merged ? pull.updatedAt.toISOString() : null,
    draft: pull.draft,
    updated_at: pull.updatedAt.toISOString(),
    user: userJson(pull.author),
    head: {
      ref: pull.branch,
      sha: pull.commits.at(-1),
      repo: pull.fromFork ? { ...repo, full_name: `${pull.author}/fork` } : repo,
    },
    base: { ref: pull.target, sha: pull.baseCommit, repo },
  };
}

export const textJson = (
  { name }: HostedRepository,
  { number }: HostedPull,
  { id, author, body }: HostedText,
) => ({
  id,
  body,
  user: userJson(author),
  html_url: `${SITE}/${name}/pull/${number}#issuecomment-${id}`,
});

export const deploymentJson = ({ id, commit, environment, at }: HostedDeployment) => ({
  id,
  sha: commit,
  ref: 'main',
  environment,
  created_at: at.toISOString(),
  updated_at: at.toISOString(),
});

export const statusJson = ({ state, at }: HostedDeployment) => ({ state, created_at: at.toISOString() });

/** The bodies of the webhooks that GitHub would send. */
export const gitHubEvents = {
  pullRequest: (repository: HostedRepository, pull: HostedPull, action = 'opened') => ({
    action,
    number: pull.number,
    pull_request: pullJson(repository, pull),
    repository: repositoryJson(repository),
    sender: userJson(pull.author),
  }),
  comment: (repository: HostedRepository, pull: HostedPull, comment: HostedText) => ({
    action: 'created',
    issue: { number: pull.number, pull_request: {} },
    comment: textJson(repository, pull, comment),
    repository: repositoryJson(repository),
  }),
  deployment: (repository: HostedRepository, deployment: HostedDeployment) => ({
    action: 'created',
    deployment: deploymentJson(deployment),
    deployment_status: statusJson(deployment),
    repository: repositoryJson(repository),
  }),
};
