import { found, paged } from '../../cli/demo/stand-ins/forge-state.ts';
import type { Routes } from '../../cli/demo/stand-ins/server.ts';
import { startGitLab } from './gitlab.ts';
import { everyJobOf, type HostedJob, type HostedRun, HostedRuns, lastOf } from './hosted-runs.ts';
import { cleanUp } from './scratch.ts';

const STATUSES = { passed: 'success', failed: 'failed', aborted: 'canceled' };
const PROJECT = '/api/v4/projects/:project';
const PIPELINE = `${PROJECT}/pipelines/:id`;

/** What the API and the webhook say alike. */
const basicsOf = (run: HostedRun, { result } = lastOf(run)) => ({
  id: run.id,
  iid: run.number,
  status: STATUSES[result],
  source: run.pull ? 'merge_request_event' : 'push',
  sha: run.merge ?? run.commit,
  tag: false,
});

const refOf = ({ pull, merge, branch }: HostedRun) =>
  pull ? `refs/merge-requests/${pull.number}/${merge ? 'merge' : 'head'}` : branch;

const jobJson = (run: HostedRun) => (job: HostedJob) => ({
  id: job.id,
  name: job.name,
  status: STATUSES[job.result],
  allow_failure: job.mayFail ?? false,
  created_at: job.at,
  pipeline: { id: run.id, project_id: 7 },
  ...(job.child && { downstream_pipeline: { id: job.child.id, project_id: 7 } }),
});

const suiteJson = ({ name, tests = {} }: HostedJob) => ({
  name,
  suite_error: null,
  test_cases: Object.entries(tests).map(([test, outcome]) => ({
    status: outcome === true ? 'success' : 'failed',
    name: test,
    classname: 'shop.CartTest',
    file: null,
    system_output: outcome === true ? null : outcome,
    stack_trace: null,
  })),
});

/** The stand-in for GitLab, with pipelines as its source has them. */
export async function startGitLabCi(token: string, name = 'acme/shop') {
  const runs = new HostedRuns();
  const runOf = ({ param }: any) => found(runs.byId(param('id')));
  const page = (request: any, items: unknown[]) => paged(items, request, 'x-next-page');
  const urlOf = ({ id }: HostedRun) => `https://gitlab.example/${name}/-/pipelines/${id}`;
  const jobs = (areBridges: boolean) => (request: any) => {
    const run = runOf(request);
    const all = request.query.get('include_retried') === 'true' ? everyJobOf(run) : lastOf(run).jobs;
    return page(
      request,
      all
        .filter(({ child }) => !!child === areBridges)
        .map(jobJson(run))
        .reverse(),
    );
  };

  const routes: Routes = {
    [`GET ${PROJECT}/pipelines`]: (request) => {
      const since = new Date(request.query.get('updated_after') ?? 0);
      const wanted = runs.all.filter((run) => lastOf(run).finishedAt >= since);
      return page(
        request,
        wanted.map((run) => ({ ...basicsOf(run), ref: refOf(run) })),
      );
    },
    [`GET ${PIPELINE}`]: (request) => {
      const run = runOf(request);
      // The API has the milliseconds that the webhook drops.
      const finished_at = new Date(+lastOf(run).finishedAt + 345);
      return {
        json: { ...basicsOf(run), ref: refOf(run), finished_at, web_url: urlOf(run), yaml_errors: null },
      };
    },
    [`GET ${PIPELINE}/jobs`]: jobs(false),
    [`GET ${PIPELINE}/bridges`]: jobs(true),
    [`GET ${PIPELINE}/test_report`]: (request) => ({
      json: {
        test_suites: lastOf(runOf(request))
          .jobs.filter(({ tests }) => tests)
          .map(suiteJson),
      },
    }),
    [`POST ${PIPELINE}/retry`]: (request) => {
      runOf(request).reruns++;
      return { status: 201, json: basicsOf(runOf(request)) };
    },
    [`GET ${PROJECT}/jobs/:id/trace`]: ({ param }) => {
      const { log = '', child } = found(runs.job(param('id')));
      if (child) return { status: 404, json: { message: '404 Not found' } };
      return { text: `section_start:1:step_script\r\x1b[0K\x1b[36;1mExecuting\x1b[0;m\n${log}\n` };
    },
    [`GET ${PROJECT}/repository/commits/:commit`]: ({ param }) => {
      const { pull, commit } = found(runs.all.find(({ merge }) => merge === param('commit')));
      return { json: { parent_ids: [pull?.baseCommit, commit] } };
    },
  };

  const forge = await startGitLab({ token, repositories: { [name]: { maintainers: ['dana'] } }, routes });
  cleanUp(forge.close);

  function webhook(run: HostedRun, count = run.attempts.length): any {
    const [{ pull }, attempt] = [run, run.attempts[count - 1]];
    return {
      object_kind: 'pipeline',
      project: { id: 7, path_with_namespace: name, visibility_level: 0 },
      object_attributes: {
        ...basicsOf(run, attempt),
        ref: run.branch,
        url: urlOf(run),
        finished_at: `${attempt.finishedAt.toISOString().slice(0, 19).replace('T', ' ')} UTC`,
      },
      merge_request: pull
        ? {
            iid: pull.number,
            source_branch: pull.branch,
            source_project_id: pull.fromFork ? 8 : 7,
            target_project_id: 7,
          }
        : null,
    };
  }
  return { type: 'gitlab', forge, repository: forge.repository(name), runs, webhook };
}
