import { expect, test } from 'vitest';
import { destinationsOf } from './destinations.ts';

function forBranchBuild(source: object) {
  const setup: any = { connections: new Map([['ci', source]]), connectionName: (name) => name, project() {} };
  const event: any = {
    type: 'test_result',
    source: { connection: 'ci' },
    refs: { build: { job: 'main', number: 1 } },
  };
  return destinationsOf(setup, event, { id: 'triage', agent: 'triage', reply: ['origin'] });
}

test("a branch's build that has no place for a reply is a fault only if its connection lacks a login", () => {
  expect(forBranchBuild({ comments: { pull_request: {} } })).toEqual({ destinations: [], undeliverable: [] });
  expect(forBranchBuild({ comments: { build: {} } }).destinations).toMatchObject([
    { address: { kind: 'build' } },
  ]);
  expect(forBranchBuild({}).undeliverable).toEqual([expect.stringContaining('may lack its url or token')]);
});
