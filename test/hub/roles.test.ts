import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { beforeAll, expect, test } from 'vitest';
import { tokenFor } from '../support/mcp.ts';
import { PATCH, twoProjects } from '../support/two-projects.ts';

const EVERYONE = ['viewer', 'developer', 'auditor', 'admin'];
const DEVELOPERS = ['developer', 'admin'];
const AUDITORS = ['auditor', 'admin'];
/** What is not named here is for admins alone, so a new operation cannot be opened to others unnoticed. */
const OPEN_TO: [string[], RegExp][] = [
  [
    EVERYONE,
    /^GET \/(me|abilities|branch|overview|accuracy(\/cases)?|open-work|flaky-tests|test-runs|latest-alert|quarantine|gate\/decisions|routes|dead-letters|chain|traces(\/\{id\}\/(summary|grades|steps|progress|decisions))?)$/,
  ],
  [
    DEVELOPERS,
    /^GET \/approvals$|^POST \/(approvals\/.*|gate\/try|quarantine(\/end)?|dead-letters\/(retry|dismiss)|traces\/\{id\}\/(fix|mark))$/,
  ],
  [
    AUDITORS,
    /^GET \/(traces\/\{id\}|audit|audit\/records|replayable|keys)$|^POST \/(audit\/verify|traces\/\{id\}\/(export|replay))$/,
  ],
];

let world: Awaited<ReturnType<typeof twoProjects>>;
let operations: { method: string; path: string; name: string; description: any }[];
let document: any;
let bank: { traces: string[]; approval: string };

async function call(
  method: string,
  path: string,
  token: string | undefined,
  input: Record<string, any> = {},
) {
  const filled = path.replace(/\{(\w+)\}/g, (_, name) => input[name] ?? '-');
  const isPost = method === 'POST';
  const response = await fetch(`${world.hub.url}/api${filled}?${new URLSearchParams(isPost ? {} : input)}`, {
    method,
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(isPost && { 'content-type': 'application/json' }),
    },
    body: isPost ? JSON.stringify(input) : undefined,
  });
  return { status: response.status, text: await response.text() };
}

beforeAll(async () => {
  world = await twoProjects();
  const { hub, fire, deadLetter, build } = world;
  const traces = await Promise.all([
    fire('bankWaits', 'bank', { patch: PATCH }),
    deadLetter('bankFails', 'bank'),
    build({ job: 'bank/main', build: '1', commit: 'abcdef1' }, 'bankFlakes', 'flakyFailure'),
    build({ job: 'bank/main', build: '2', commit: 'abcdef1' }, 'bankBreaks', 'failure'),
    fire('bankOrNobody', 'nobody'),
  ]);
  await build({ job: 'shop/main', build: '1', commit: 'abcdef1' }, 'adds', 'passed');
  await tokenFor(hub, 'bank-robot', 'admin', 'bank');
  bank = {
    traces: traces.map(({ trace_id }) => trace_id),
    approval: (await hub.api('GET', '/approvals')).approvals[0].id,
  };

  document = await hub.api('GET', '/openapi.json');
  operations = Object.entries<any>(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([verb, description]) => {
      const method = verb.toUpperCase();
      return { method, path, name: `${method} ${path}`, description };
    }),
  );
});

test('the OpenAPI document gives each operation its parameters and body', () => {
  const described = Object.fromEntries(operations.map(({ name, description }) => [name, description]));
  const q = (name: string) => described[name].parameters.find((parameter: any) => parameter.name === 'q');
  expect(q('GET /traces')).toMatchObject({ in: 'query' });
  expect(q('GET /traces')).not.toHaveProperty('required');
  expect(q('GET /chain')).toMatchObject({ in: 'query', required: true });
  expect(described['POST /traces/{id}/erase']).toMatchObject({
    parameters: [{ name: 'id', in: 'path', required: true }],
    requestBody: {
      content: { 'application/json': { schema: { properties: { reason: { type: 'string' } } } } },
    },
  });
  expect(new Set(operations.map(({ description }) => description.operationId)).size).toBe(operations.length);
});

test('the OpenAPI document is valid, and gives each operation an answer', async () => {
  const validator = new Validator();
  expect(await validator.validate(document)).toEqual({ valid: true });
  expect(validator.version).toBe('3.1');
  for (const { name, description } of operations)
    expect
      .soft(Object.values(description.responses[200].content ?? {}), name)
      .toEqual([{ schema: expect.toSatisfy((schema: object) => Object.keys(schema).length > 0) }]);
});

test('real answers fit the OpenAPI document, with no field that it does not name', async () => {
  const token = await tokenFor(world.hub, 'reader', 'admin', '*');
  const ajv = new Ajv2020({
    strict: false,
    validateFormats: false,
    code: { optimize: false },
    inlineRefs: false,
  });
  ajv.addSchema(document, 'api');
  const harmless = /^GET |^POST \/(audit\/verify|backup|traces\/\{id\}\/export)$/;
  for (const { method, path, name, description } of operations.filter(({ name }) => harmless.test(name))) {
    const [type = ''] = Object.keys(description.responses[200].content);
    const steps = ['paths', path, method.toLowerCase(), 'responses', '200', 'content', type, 'schema'];
    const fits = ajv.compile({
      $ref: `api#/${steps.map((step) => encodeURIComponent(step.replaceAll('/', '~1'))).join('/')}`,
    });
    for (const id of path.includes('{id}') ? bank.traces : bank.traces.slice(0, 1)) {
      const input = {
        id,
        since: '1d',
        content: 'true',
        agent: 'triage',
        ...(path === '/branch' && { repository: 'acme/bank', branch: 'main' }),
        ...(path === '/chain' && { q: 'abcdef1', project: 'bank' }),
      };
      const { status, text } = await call(method, path, token, input);
      expect(status, `${name}: ${text}`).toBe(200);
      for (const answer of type === 'application/json' ? [text] : text.trimEnd().split('\n'))
        expect.soft(fits(JSON.parse(answer)) ? [] : fits.errors, name).toEqual([]);
    }
  }
});

test('nothing but health and the login page is served without a login', async () => {
  for (const { method, path, name } of operations)
    expect.soft((await call(method, path, undefined)).status, name).toBe(401);
  const statusOf = async (path: string, method = 'GET') =>
    (await fetch(world.hub.url + path, { method })).status;
  for (const path of ['/api/openapi.json', '/metrics']) expect(await statusOf(path), path).toBe(401);
  for (const path of ['/mcp', '/auth/link']) expect(await statusOf(path, 'POST'), path).toBe(401);
  for (const path of ['/healthz', '/readyz', '/auth/methods']) expect(await statusOf(path), path).toBe(200);
});

test.each(EVERYONE)('the role %s is let through to its own operations, and to no others', async (role) => {
  // Of a project that has nothing, so that what is let through changes nothing.
  const token = await tokenFor(world.hub, role, role, 'empty');
  for (const { method, path, name, description } of operations) {
    const roles = OPEN_TO.find(([, pattern]) => pattern.test(name))?.[0] ?? ['admin'];
    const { status, text } = await call(method, path, token);
    expect.soft(description['x-roles'], name).toEqual(roles);
    expect.soft(status === 403 && text.includes('needs the role'), name).toBe(!roles.includes(role));
  }
});

test.each([[['shop']], [['*', '!bank']]])(
  'an admin of %j can neither see nor change anything else',
  async (projects) => {
    const { hub } = world;
    const token = await tokenFor(hub, `scoped-${projects.length}`, 'admin', ...projects);
    const stateOfBank = async () => [
      await hub
        .api('GET', '/overview?project=bank&period=30d')
        .then(({ approvals, dead_letters }) => [approvals, dead_letters]),
      (await hub.api('GET', '/tokens')).tokens.filter(({ name }: any) => name === 'bank-robot'),
      (await hub.api('GET', '/routes')).routes,
      await hub.api('GET', '/keys'),
      ...(await Promise.all(
        bank.traces.map(async (id) => (await hub.api('GET', `/traces/${id}/steps`)).steps),
      )),
    ];
    const before = await stateOfBank();

    const usual = { since: '1d', content: 'true', agent: 'mine' };
    const attempts = [
      usual,
      { ...usual, project: 'bank', q: 'abcdef1', name: 'mine', trace_id: 'all', id: 'main' },
      { ...usual, q: 'abcdef1', name: 'bank-robot', id: bank.approval },
      ...bank.traces.map((id) => ({ ...usual, id, trace_id: id, q: id })),
    ];
    for (const { method, path, name } of operations.filter(({ path }) => path !== '/me')) {
      for (const input of attempts) {
        const { status, text } = await call(method, path, token, input);
        // A refusal may repeat what it was asked for, and the scoped token's own name for its scope is no secret.
        const told = Object.values(status < 300 ? {} : input).reduce(
          (rest: string, value: any) => rest.replaceAll(value, ''),
          text,
        );
        expect
          .soft(told.replaceAll('!bank', ''), name)
          .not.toMatch(new RegExp(['bank', ...bank.traces].join('|')));
        if (/^\/(keys\/|backup|checks|agents|audit\/verify)/.test(path))
          expect.soft([400, 403], name).toContain(status);
      }
    }

    expect(await stateOfBank()).toEqual(before);
    expect(await hub.api('GET', '/open-work', undefined, token)).toEqual({
      backlog: 0,
      approvals: 0,
      dead_letters: 0,
    });
    const { slots } = await hub.api('GET', '/overview', undefined, token);
    expect(slots.flatMap(({ counts }: any) => Object.entries(counts))).toEqual([['no_work', 1]]);
  },
);
