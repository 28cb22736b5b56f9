import { startGitHub } from '../../cli/demo/stand-ins/github.ts';
import type { ReportInput } from '../../schemas/report.ts';
import { alert } from '../support/alerts.ts';
import { TestRepository } from '../support/git.ts';
import { kitAgent, SECRET, TestHub } from '../support/hub.ts';
import { cleanUp } from '../support/scratch.ts';

const TOKEN = 'stand-in-token';
const ENDINGS = {
  passed: '',
  failed: '<failure message="the cart was not ready"/>',
  retried: '<flakyFailure message="the cart was not ready"/>',
};
export type Tests = Record<string, keyof typeof ENDINGS>;

/** It reports what the alert tells it to. */
const TOLD = kitAgent('return { title: event.title, ...JSON.parse(event.alerts[0].annotations.report) };');

/** A hub whose projects `shop` and `billing` are on the stand-in for GitHub. `more` adds to the project `shop`. */
export async function forgeHub(more = {}, config = {}) {
  const git = new TestRepository({ files: { 'README.md': 'The shop\n' } });
  const repositories = { 'acme/shop': {}, 'acme/billing': {} };
  const github = await startGitHub({ token: TOKEN, repositories });
  cleanUp(github.close);
  const project = (name: string) => ({
    repo: { url: git.dir, forge: 'code', name: `acme/${name}` },
    jenkinsJobs: `${name}/**`,
    alertLabels: { team: name },
  });
  const hub = await TestHub.start(
    {
      connections: {
        alerts: { type: 'prometheus', webhookSecret: SECRET },
        ci: { type: 'jenkins', webhookSecret: SECRET },
        code: { type: 'github', url: github.url, token: TOKEN, webhookSecret: SECRET },
      },
      projects: { shop: { ...project('shop'), ...more }, billing: project('billing') },
      agents: { mine: { module: './mine.mjs' } },
      defaultRoutes: false,
      routes: [
        { on: 'incident_analysis', agent: 'mine', reply: [], limits: false },
        { on: 'test_result', agent: 'triage', reply: ['origin'], when: { job: '*/PR-*' } },
      ],
      ...config,
    },
    { 'mine.mjs': TOLD },
  );

  return {
    hub,
    git,
    openPull(name: string) {
      const hosted = github.repository(`acme/${name}`);
      const number = hosted.pulls.length + 1;
      const commit = git.pullRequest(number, { files: { 'README.md': `${name} ${number}\n` } });
      hosted.openPull({ commits: [commit], baseCommit: git.commits[0] });
      return { pr: String(number), commit, job: `${name}/PR-${number}`, build: '1' };
    },
    upload(query: Record<string, string>, tests: Tests = { adds: 'passed' }) {
      const cases = Object.entries(tests).map(
        ([name, ending]) =>
          `<testcase classname="shop.CartTest" name="${name}">${ENDINGS[ending]}</testcase>`,
      );
      const target = `ci/junit?${new URLSearchParams({ parts: '1', ...query })}`;
      return hub.send(target, `<testsuite>${cases.join('')}</testsuite>`);
    },
    fire: (name: string, report: Partial<ReportInput> = {}) =>
      hub.send(
        'alerts',
        alert(name, { labels: { team: 'shop' }, annotations: { report: JSON.stringify(report) } }),
      ),
  };
}
