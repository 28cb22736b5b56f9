import { expect, test } from 'vitest';
import { ConfigFile } from '../../../schemas/config/index.ts';
import { Routes } from './routes.ts';

const declarations: any = [
  { name: 'triage', handles: ['test_result'], constraints: {} },
  { name: 'fix', handles: ['test_result'], constraints: { on_request: true } },
];
const build: any = {
  type: 'test_result',
  result: 'failed',
  project: 'shop',
  source: { connection: 'ci' },
  refs: { branch: 'release/1.2' },
};

const routesOf = (config: object) => new Routes(ConfigFile.parse(config));
const match = (config: object, event = build) => routesOf(config).match(event, declarations);

test('an event goes to the agents that handle it, except those that wait to be asked', () => {
  expect(match({})).toEqual({ routes: [{ id: 'triage', agent: 'triage', reply: ['origin'] }] });
  expect(match({ defaultRoutes: false })).toEqual({
    routes: [],
    reason: 'no route or agent takes this test_result event',
  });
});

test("a configured route takes over its agent's default one, so that the agent runs once", () => {
  const { routes } = match({ routes: [{ id: 'chat', on: 'test_result', agent: 'triage', reply: 'slack' }] });

  expect(routes).toEqual([{ id: 'chat', agent: 'triage', reply: ['origin', 'slack'] }]);
});

test.each([
  [{ branch: 'release/*', status: 'failed', project: ['shop', 'blog'], connection: 'ci' }, 1],
  [{ branch: 'main' }, 0],
  [{ branch: ['!main', '!release/*'] }, 0],
  [{ branch: ['**', '!main'], service: '!legacy' }, 1],
  [{ status: 'passed' }, 0],
  [{ job: '**' }, 0],
  [{ labels: { team: 'shop' } }, 0],
])('the conditions %j match %i times', (when, count) => {
  expect(
    match({ defaultRoutes: false, routes: [{ on: 'test_result', agent: 'triage', when }] }).routes,
  ).toHaveLength(count);
});

test('a quiet event starts only the routes that ask for it', () => {
  const quiet = { ...build, quiet: 'a bot did it' };

  expect(match({ routes: [{ on: 'test_result', agent: 'fix' }] }, quiet)).toEqual({
    routes: [],
    reason: 'a bot did it',
  });
  expect(
    match({ routes: [{ on: 'test_result', agent: 'fix', includeQuiet: true }] }, quiet).routes,
  ).toMatchObject([{ agent: 'fix' }]);
});

test('a route keeps its id when it is tuned or moved', () => {
  const route = { on: 'test_result', agent: 'triage', reply: 'out' };
  const [alone] = routesOf({ routes: [route] }).configured;

  expect(
    routesOf({
      routes: [
        { ...route, reply: 'chat' },
        { ...route, retries: 1 },
      ],
    }).configured[1]?.id,
  ).toBe(alone?.id);
});
