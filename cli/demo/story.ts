import type { TraceView } from '../../schemas/api/traces.ts';
import { DEPLOYED_MINUTES_AGO, storefrontAlert } from './outage.ts';
import { minutesAgo } from './repository.ts';
import { type Change, HISTORY, INNOCENT_PULL_REQUEST, ISSUE, PULL_REQUEST } from './shop.ts';
import { REPOSITORY, type Stage } from './stage.ts';

const DAY = 24 * 60;
const BRANCH = 'SHOP-1-free-shipping';
const BUSY = { BUSY_MACHINE: 'true' };

export interface Scene {
  caption: string;
  trace: TraceView;
}

/** A ticket, a red build that is merged anyway, an alert, and a flaky test. Only the webhooks and metrics are scripted. */
export async function* tellStory({ repository, jira, github, send }: Stage): AsyncIterable<Scene> {
  const released = (await repository.commit(HISTORY)).at(-1) ?? '';

  const build = async (query: Record<string, string>, env = {}) =>
    send(`ci/junit?${new URLSearchParams(query)}`, await repository.test(env));
  const deploy = (service: string, commit: string, version: string, minutes: number) =>
    send('ci/deployment', { repository: REPOSITORY, service, commit, version, time: minutesAgo(minutes) });
  async function buildPullRequest(title: string, branch: string, changes: Change[], env = {}) {
    await repository.git(['switch', '--create', branch, released]);
    const commits = await repository.commit(changes);
    const commit = commits.at(-1) ?? '';
    const { number } = github
      .repository(REPOSITORY)
      .openPull({ title, branch, baseCommit: released, commits });
    await repository.git(['update-ref', `refs/pull/${number}/head`, commit]);
    const trace = await build(
      { job: `shop/PR-${number}`, build: '1', branch, commit, pr: String(number) },
      env,
    );
    await repository.git(['switch', 'main']);
    return { number, commit, trace };
  }

  const onMain = { job: 'shop/main', branch: 'main', commit: released };
  await build({ ...onMain, build: '39' });
  await build({ ...onMain, build: '40' }, BUSY);
  await build({ ...onMain, build: '41' });
  await deploy('checkout', released, '1.4.0', 2 * DAY);

  const issue = jira.site.addIssue(ISSUE);
  yield {
    caption: `Someone files ${issue.key}, "${issue.summary}".`,
    trace: await send('tickets', jira.site.createdWebhook(issue)),
  };

  const guilty = await buildPullRequest(`${issue.key} ${issue.summary}`, BRANCH, PULL_REQUEST);
  yield {
    caption: `Pull request ${guilty.number} brings ${PULL_REQUEST.length} commits, and its build fails.`,
    trace: guilty.trace,
  };

  await repository.git(['merge', '--ff-only', BRANCH]);
  await repository.git(['branch', '--delete', BRANCH]);
  await deploy('checkout', guilty.commit, '1.5.0', DEPLOYED_MINUTES_AGO);
  yield {
    caption: 'It is merged and deployed to checkout anyway, and an alert fires on another service.',
    trace: await send('alerts', storefrontAlert()),
  };

  const innocent = await buildPullRequest(
    INNOCENT_PULL_REQUEST.message,
    'december',
    [INNOCENT_PULL_REQUEST],
    BUSY,
  );
  yield {
    caption: `Meanwhile pull request ${innocent.number} is red too, through no fault of its own.`,
    trace: innocent.trace,
  };
}
