import type { Translation } from '../../../schemas/ports/receive.ts';
import { readCommand } from '../payload/command.ts';
import { isProductionName } from '../payload/environment.ts';
import type { Deployment, PullRequest, User } from './forge.ts';
import { markOf, OWN_PULL_REQUEST } from './marker.ts';

const BOT_LOGIN = /\[bot\]$|[-_]bot$|^(project|group)_\d+_bot|^(dependabot|renovate|gitea-actions)$/i;

const isBot = (user: User | undefined) => user !== undefined && (user.isBot || BOT_LOGIN.test(user.login));

function whyQuiet({ isDraft, author, fromFork, description }: PullRequest): string | undefined {
  if (isDraft) return 'the pull request is a draft';
  if (isBot(author)) return `the pull request is by a bot, ${author?.login}`;
  const isOurs = !fromFork && markOf(description)?.marker === OWN_PULL_REQUEST;
  return isOurs ? 'Signalbox opened this pull request itself' : undefined;
}

export const referenceTo = ({ number, url, targetBranch, baseCommit }: PullRequest) => ({
  number,
  url,
  target_branch: targetBranch,
  base_commit: baseCommit,
});

interface Push {
  user?: string;
  /** The head before it. */
  before?: string | null;
  isReopened?: boolean;
}

export function reviewOf(
  component: string,
  pull: PullRequest,
  { user = pull.author?.login, before, isReopened }: Push = {},
): Translation {
  const { repository, number, headCommit, updatedAt } = pull;
  if (!pull.isOpen) return { ignored: 'the pull request is closed' };
  const key = `${repository.toLowerCase()}#${number}`;
  // While it was closed, another pull request with the same head may have turned its status green.
  const reopening = isReopened ? [`reopened ${updatedAt}`] : [];
  return {
    // A draft starts no run, so the same commit is news again once it is ready.
    identity: [key, headCommit, pull.isDraft ? 'draft' : 'ready', ...reopening],
    event: {
      type: 'review_code',
      title: `${repository}#${number}: ${pull.title}`,
      timestamp: updatedAt,
      source: { component, user },
      url: pull.url,
      refs: {
        repository,
        commit: headCommit,
        branch: pull.branch,
        pull_request: { ...referenceTo(pull), head_commit: headCommit },
      },
      from_fork: pull.fromFork,
      visibility: pull.visibility,
      series: { key, order: updatedAt ? Date.parse(updatedAt) : 0, replaces: before || undefined },
      quiet: whyQuiet(pull),
      description: pull.description,
    },
  };
}

export function deploymentOf(component: string, deployment: Deployment): Translation {
  const { repository, environment, commit } = deployment;
  return {
    identity: [repository.toLowerCase(), String(deployment.id)],
    event: {
      type: 'deployment',
      title: `${repository} deployed to ${environment}`,
      timestamp: deployment.finishedAt,
      source: { component, user: deployment.user },
      url: deployment.url,
      refs: { repository, commit },
      from_fork: false,
      visibility: deployment.visibility,
      environment,
      production: deployment.isProduction || isProductionName(environment),
      version: deployment.ref,
    },
  };
}

interface Remark {
  repository: string;
  number: number;
  id: number;
  time: string | undefined;
  body: string;
  user: User;
}

/** Our own comments begin with their marker, so none of them can be a command. */
export function commandOf({ repository, number, id, time, body, user }: Remark): Translation {
  const command = readCommand(body);
  if (!command) return { ignored: 'the comment does not begin with /signalbox' };
  if (isBot(user)) return { ignored: 'the comment is by a bot' };
  return {
    identity: [`${repository.toLowerCase()}#${number}`, 'comment', String(id)],
    command: {
      ...command,
      user: user.login,
      address: { kind: 'pull_request', repository, number },
      comment: { id, time },
    },
  };
}
