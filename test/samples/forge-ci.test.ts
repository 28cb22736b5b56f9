import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startGitHubActions } from '../support/github-actions.ts';
import { startGitLabCi } from '../support/gitlab-ci.ts';
import { lastOf } from '../support/hosted-runs.ts';
import { SECRET, TestHub } from '../support/hub.ts';
import { scratchDir } from '../support/scratch.ts';

/** The example in GitLab's manual, under "Pipeline events". No package holds it. */
const PIPELINE = join(process.env.SIGNALBOX_SAMPLES ?? '', 'forge-ci', 'gitlab-pipeline-event.json');
const TOKEN = 'stand-in-token';

/** The examples are of runs that passed. Only the outcome, the attempt and its time are changed. */
const SERVICES = {
  github: {
    start: startGitHubActions,
    read: ({ repository, workflow_run: run }) => ({
      name: repository.full_name,
      id: run.id,
      commit: run.head_sha,
      branch: run.head_branch,
      author: run.head_repository.owner.login,
      fromFork: run.head_repository.full_name !== repository.full_name,
    }),
    end: ({ workflow_run }, hasFailed, updated_at) =>
      Object.assign(
        workflow_run,
        { updated_at },
        hasFailed ? { conclusion: 'failure' } : { conclusion: 'success', run_attempt: 2 },
      ),
  },
  gitlab: {
    start: startGitLabCi,
    read: ({ project, object_attributes: run, merge_request }) => ({
      name: project.path_with_namespace,
      id: run.id,
      commit: run.sha,
      branch: merge_request.source_branch,
    }),
    end: ({ object_attributes }, hasFailed, finished_at) =>
      Object.assign(object_attributes, { finished_at, status: hasFailed ? 'failed' : 'success' }),
  },
};

async function failThenPass(type: keyof typeof SERVICES, body: any) {
  const { start, read, end } = SERVICES[type];
  const { name, author, fromFork, ...script }: any = read(body);
  const { forge, repository, runs } = await start(TOKEN, name);
  const pull = repository.openPull({ commits: [script.commit], branch: script.branch, author, fromFork });
  const hub = await TestHub.start({
    connections: { code: { type, url: forge.url, token: TOKEN, webhookSecret: SECRET } },
    projects: { example: { repo: { url: './missing', forge: 'code', name } } },
  });

  const run = runs.run(script, { name: 'unit', tests: { total: 'expected 3 but got 4' } });
  end(body, true, lastOf(run).finishedAt);
  await hub.send('code', body);
  expect(pull.comments).toMatchObject([{ body: expect.stringMatching(/CartTest.total.* failed/) }]);

  end(body, false, lastOf(runs.again(run, { name: 'unit', tests: { total: true } })).finishedAt);
  await hub.send('code', body);
  expect(pull.comments).toMatchObject([{ body: expect.stringContaining('1 test passed') }]);
  await hub.stop();
}

test("each of GitHub's examples of a finished run gives one comment that turns green", async () => {
  const cwd = scratchDir();
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 27 });
  const archive = run('npm', 'pack', '--silent', '@octokit/webhooks-examples@7.6.1').trim();
  const finished = JSON.parse(run('tar', '-xzOf', archive, 'package/api.github.com/index.json'))
    .find(({ name }) => name === 'workflow_run')
    .examples.filter(({ action }) => action === 'completed');
  expect(finished).not.toHaveLength(0);
  for (const body of finished) await failThenPass('github', body);
}, 180_000);

test.runIf(existsSync(PIPELINE))("so does GitLab's example of a pipeline", () =>
  failThenPass('gitlab', JSON.parse(readFileSync(PIPELINE, 'utf8'))),
);
