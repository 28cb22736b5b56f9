import { expect, test } from 'vitest';
import { testProject } from '../../../test/support/project.ts';
import { projectFinder } from './projects.ts';

const find = projectFinder(
  Object.entries({
    shop: {
      repo: { url: 'git@git.example.com:acme/shop.git', forge: 'code', name: 'acme/shop' },
      jenkinsJobs: 'shop/**',
      jiraProject: 'SHOP',
      alertLabels: { team: 'shop' },
      services: { checkout: { alertLabels: { app: 'pay' } } },
    },
    mobile: {
      jiraProject: 'SHOP',
      jiraComponents: 'iOS',
      jiraLabels: 'mobile',
      alertLabels: { team: 'shop', platform: 'ios' },
    },
  }).map(([name, settings]) => testProject(name, settings)),
);

const issue = (fields: object) => ({
  type: 'issue_created',
  refs: {},
  issue: { project: 'SHOP', components: [], labels: [], ...fields },
});
const alert = (labels: object) => ({ type: 'incident_analysis', refs: {}, labels, alerts: [] });
const build = (refs: object) => ({ type: 'test_result', refs });

test.each<[any, string | undefined]>([
  [issue({}), 'shop'],
  [issue({ components: ['iOS'] }), 'mobile'],
  [issue({ labels: ['mobile'] }), 'mobile'],
  [issue({ project: 'OPS' }), undefined],
  [alert({ team: 'shop' }), 'shop'],
  [alert({ team: 'shop', platform: 'ios' }), 'mobile'],
  [alert({ team: 'ops' }), undefined],
  [build({ build: { job: 'shop/api/PR-1' } }), 'shop'],
  [build({ build: { job: 'shopping' } }), undefined],
  [build({ build: { job: 'nightly' }, repository: 'https://git.example.com/Acme/Shop' }), 'shop'],
  [build({ repository: 'acme/shop-docs' }), undefined],
])('%j belongs to %s', (event, name) => {
  expect(find(event, event.type === 'issue_created' ? 'jira' : 'jenkins').project?.name).toBe(name);
});

test("a service's labels name both it and its project", () => {
  expect(find(alert({ app: 'pay' }) as any, 'alerts')).toMatchObject({
    project: { name: 'shop' },
    service: 'checkout',
  });
});

test("an adapter's settings claim only its own connections' events", () => {
  expect(find(build({ build: { job: 'shop/api' } }) as any, 'code').project).toBeUndefined();
});
