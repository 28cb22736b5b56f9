import { found, type HostedRepository, paged } from '../../cli/demo/stand-ins/forge-state.ts';
import { startGitHub } from '../../cli/demo/stand-ins/github.ts';
import { pullJson, repositoryJson } from '../../cli/demo/stand-ins/github-json.ts';
import type { Routes } from '../../cli/demo/stand-ins/server.ts';
import {
  everyJobOf,
  type HostedJob,
  type HostedRun,
  HostedRuns,
  lastOf,
  startStorage,
} from './hosted-runs.ts';
import { cleanUp } from './scratch.ts';
import { zip } from './zip.ts';

const CONCLUSIONS = { passed: 'success', failed: 'failure', aborted: 'cancelled' };
const REPO = '/repos/:owner/:name';
const RUN = `${REPO}/actions/runs/:id`;

const seconds = (time: Date) => time.toISOString().replace(/\.\d+/, '');

function runJson(repository: HostedRepository, run: HostedRun, attempt = run.attempts.length) {
  const { pull } = run;
  const { result, startedAt, finishedAt } = run.attempts[attempt - 1];
  const own = { ...repositoryJson(repository), id: 7 };
  return {
    id: run.id,
    path: '.github/workflows/ci.yml',
    workflow_id: 3,
    event: pull ? 'pull_request' : 'push',
    status: 'completed',
    conclusion: CONCLUSIONS[result],
    run_number: run.number,
    run_attempt: attempt,
    run_started_at: seconds(startedAt),
    updated_at: seconds(finishedAt),
    html_url: `https://github.example/${repository.name}/actions/runs/${run.id}`,
    head_sha: run.commit,
    head_branch: run.branch,
    head_repository: pull ? pullJson(repository, pull).head.repo : own,
    repository: own,
    pull_requests: pull && !pull.fromFork ? [{ number: pull.number, base: { repo: { id: 7 } } }] : [],
  };
}

function artifactOf({ tests = {} }: HostedJob) {
  const cases = Object.entries(tests).map(
    ([name, outcome]) =>
      `<testcase classname="shop.CartTest" name="${name}">${outcome === true ? '' : `<failure>${outcome}</failure>`}</testcase>`,
  );
  return zip({
    'unit/TEST-cart.xml': `<testsuite>${cases.join('')}</testsuite>`,
    'index.html': '<html></html>',
  });
}

/** The stand-in for GitHub, with Actions as its OpenAPI description has them. */
export async function startGitHubActions(token: string, name = 'acme/shop') {
  const runs = new HostedRuns();
  const storage = await startStorage();
  /** Artifacts of every run, beside the jobs' reports. */
  const others: { name: string; bytes: Buffer; size?: number; expired?: boolean }[] = [];
  const runOf = ({ param }: any) => found(runs.byId(param('id')));
  const page = (field: string, request: any, items: unknown[]) => {
    const { json, headers } = paged(items, request, 'link');
    return { json: { total_count: items.length, [field]: json }, headers };
  };

  const routes: Routes = {
    [`GET ${REPO}/actions/runs`]: (request) => {
      const since = new Date(request.query.get('created')?.replace(/^>=/, '') ?? 0);
      const wanted = runs.all.filter(({ attempts }) => attempts[0].startedAt >= since).reverse();
      return page(
        'workflow_runs',
        request,
        wanted.map((run) => runJson(repository, run)),
      );
    },
    [`GET ${RUN}`]: (request) => ({ json: runJson(repository, runOf(request)) }),
    [`GET ${RUN}/attempts/:attempt`]: (request) => ({
      json: runJson(repository, runOf(request), Number(request.param('attempt'))),
    }),
    [`GET ${RUN}/attempts/:attempt/jobs`]: (request) => {
      const { jobs } = found(runOf(request).attempts[Number(request.param('attempt')) - 1]);
      return page(
        'jobs',
        request,
        jobs.map(({ id, name, result }) => ({ id, name, conclusion: CONCLUSIONS[result] })),
      );
    },
    [`GET ${RUN}/artifacts`]: (request) => {
      const run = runOf(request);
      const reports = everyJobOf(run)
        .filter(({ tests }) => tests)
        .map((job) => ({
          id: job.id,
          name: `results-${job.name}`,
          size_in_bytes: 400,
          expired: false,
          created_at: seconds(job.at),
        }));
      const rest = others.map(({ name, bytes, size = bytes.length, expired = false }, id) => ({
        id,
        name,
        size_in_bytes: size,
        expired,
        created_at: seconds(lastOf(run).startedAt),
      }));
      return page('artifacts', request, [...reports, ...rest].reverse());
    },
    [`GET ${REPO}/actions/artifacts/:id/zip`]: ({ param }) =>
      storage.redirectTo(others[Number(param('id'))]?.bytes ?? artifactOf(found(runs.job(param('id'))))),
    [`GET ${REPO}/actions/jobs/:id/logs`]: ({ param }) => {
      const { log = '', at } = found(runs.job(param('id')));
      return storage.redirectTo(`\ufeff${log.replace(/^/gm, `${at.toISOString().slice(0, -1)}0000Z `)}\n`);
    },
    [`POST ${RUN}/rerun-failed-jobs`]: (request) => {
      runOf(request).reruns++;
      return { status: 201, json: {} };
    },
  };

  const forge = await startGitHub({ token, repositories: { [name]: { maintainers: ['dana'] } }, routes });
  cleanUp(forge.close);
  const repository = forge.repository(name);
  const webhook = (run: HostedRun, attempt?: number): any => {
    const workflow_run = runJson(repository, run, attempt);
    return { action: 'completed', workflow_run, repository: workflow_run.repository };
  };
  return { type: 'github', forge, repository, runs, storage, others, webhook };
}
