import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ConfigFile } from '../../../schemas/config/index.ts';
import { testProject } from '../../../test/support/project.ts';
import { describeConfig } from './describe.ts';
import { type Known, recognise } from './match.ts';

/** The id of each name in the last config. */
function idsAfter(kind: string, ...configs: object[]) {
  const known = configs.reduce<Known[]>((before, given) => {
    const file = ConfigFile.parse(kind === 'projects' ? {} : { [kind]: given });
    const described = kind === 'projects' ? Object.entries(given) : [];
    const projects = new Map(described.map(([name, each]) => [name, testProject(name, each)]));
    return recognise(before, describeConfig({ ...file, projects } as any)[kind]);
  }, []);
  return Object.fromEntries(
    known.filter((each) => each.essentials.length > 0).map(({ names, id }) => [names[0], id]),
  );
}

const jira = (url: string, more = {}) => ({ type: 'jira', url, ...more });
const slack = (channel: string) => ({ type: 'slack', channel });
const hook = (webhookSecret: string) => ({ type: 'jenkins', webhookSecret: webhookSecret.repeat(16) });

test.each([
  [
    'renamed, with a new token',
    [{ a: jira('x', { token: '1' }) }, { b: jira('x', { token: '2' }) }],
    { b: 'a' },
  ],
  ['renamed twice', [{ a: jira('x') }, { b: jira('x') }, { c: jira('x') }], { c: 'a' }],
  ['moved to another url', [{ a: jira('x') }, { a: jira('y') }], { a: 'a' }],
  ['replaced by another site', [{ a: jira('x') }, { b: jira('y') }], { b: 'b' }],
  ['replaced by another channel', [{ a: slack('x') }, { b: slack('y') }], { b: 'b' }],
  ['joined by a twin', [{ a: jira('x') }, { b: jira('x'), a: jira('x') }], { a: 'a', b: 'b' }],
  [
    'renamed along with its like',
    [
      { a: hook('1'), b: hook('2') },
      { c: hook('2'), d: hook('1') },
    ],
    { c: 'b', d: 'a' },
  ],
  [
    'renamed, and its name given away',
    [{ a: jira('x') }, { b: jira('x') }, { a: jira('y'), b: jira('x') }],
    { a: 'a=', b: 'a' },
  ],
  ['renamed, left out and put back', [{ a: jira('x') }, { b: jira('x') }, {}, { b: jira('x') }], { b: 'a' }],
])('a connection that is %s', (_, configs, ids) => {
  expect(idsAfter('connections', ...configs)).toEqual(ids);
});

test('a project is known by what it takes, but not by a Jira project that others share', () => {
  const project = (team: string) => ({ jiraProject: 'OPS', alertLabels: { team } });

  expect(idsAfter('projects', { a: project('x') }, { b: project('x') })).toEqual({ b: 'a' });
  expect(idsAfter('projects', { a: project('x') }, { b: project('y') })).toEqual({ b: 'b' });
  for (const alone of [{ jiraProject: 'OPS' }, { jenkinsJobs: 'shop/**' }])
    expect(idsAfter('projects', { a: alone }, { b: alone })).toEqual({ b: 'a' });
});

test("a route is known through an edit, but another agent's is a new one", () => {
  const route = { id: 'a', on: 'test_result', agent: 'triage' };
  const edited = { ...route, id: 'b', when: { branch: 'main' } };

  expect(idsAfter('routes', [route], [edited])).toEqual({ b: 'a' });
  expect(idsAfter('routes', [route], [{ ...edited, agent: 'fix' }])).toEqual({ b: 'b' });
});

test('after any changes no two things share an id or a name, and the same config again changes nothing', () => {
  const thing = fc.record({
    name: fc.constantFrom('a', 'b', 'c', 'd'),
    essentials: fc.subarray(['x', 'y', 'z'], { minLength: 1 }),
    details: fc.subarray(['p', 'q']),
  });
  const config = fc.uniqueArray(thing, { selector: ({ name }) => name });
  fc.assert(
    fc.property(fc.array(config, { minLength: 1, maxLength: 8 }), (configs) => {
      const known = configs.reduce<Known[]>(recognise, []);
      for (const all of [known.map(({ id }) => id), known.flatMap(({ names }) => names)])
        expect(new Set(all).size).toBe(all.length);
      expect(recognise(known, configs.at(-1) ?? [])).toEqual(known);
    }),
    { seed: 1, numRuns: 500 },
  );
});
