import { createHmac } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { HostedRepository } from '../../../cli/demo/stand-ins/forge-state.ts';
import { gitHubEvents } from '../../../cli/demo/stand-ins/github-json.ts';
import { BadInput } from '../../../schemas/errors.ts';
import { connect } from '../../../test/support/forge.ts';
import { gitLabEvents } from '../../../test/support/gitlab-json.ts';
import gitea from '../../gitea/index.ts';
import github from '../../github/index.ts';
import gitlab from '../../gitlab/index.ts';
import { marked } from './marker.ts';

const HEAD = '1'.repeat(40);
const shop = new HostedRepository('acme/Shop');
const open = (details = {}) =>
  shop.openPull({ number: 7, commits: [HEAD], branch: 'feat/tax', updatedAt: new Date(5e11), ...details });
const webhook = (body: unknown, headers = {}) => ({
  headers,
  query: {},
  body: Buffer.from(typeof body === 'string' ? body : JSON.stringify(body)),
});
const translate = (adapter: any, body: unknown, headers = {}) =>
  connect(adapter, {}).receiver.translate(webhook(body, headers));
const verify = (adapter: any, body: string, headers: object, secret = 'secret') =>
  connect(adapter, {}).receiver.verify(webhook(body, headers), secret);
const hmac = (text: string, key: string | Buffer = 'secret') =>
  createHmac('sha256', key).update(text).digest();
const asForm = (json: string) => new URLSearchParams({ payload: json }).toString();

describe.each([
  ['GitHub', github, gitHubEvents, 'dependabot[bot]'],
  ['Gitea', gitea, gitHubEvents, 'renovate'],
  ['GitLab', gitlab, gitLabEvents, 'project_7_bot_1a2b'],
])('%s', (_name, adapter, events, bot) => {
  const opened = (details = {}) => translate(adapter, events.pullRequest(shop, open(details)));
  const commented = (author: string, body: string) =>
    translate(adapter, events.comment(shop, open(), shop.text(author, body)));

  test('a connection with no token only receives', () => {
    const { ownerPatterns: _setting, ...ports } = connect(adapter, { url: 'https://forge.example' });
    expect(Object.keys(ports)).toEqual(['receiver']);
  });

  test('an opened pull request asks for a review', () => {
    expect(opened().event).toMatchObject({
      type: 'review_code',
      refs: {
        repository: 'acme/Shop',
        commit: HEAD,
        branch: 'feat/tax',
        pull_request: { number: 7, head_commit: HEAD, target_branch: 'main' },
      },
      series: { order: 5e11 },
      visibility: 'private',
      from_fork: false,
      quiet: undefined,
    });
    expect(opened({ fromFork: true }).event.from_fork).toBe(true);
  });

  test('another commit or the end of a draft is a new event, but an edit is not', () => {
    const { identity } = opened();
    expect(opened({ title: 'Renamed', updatedAt: new Date() }).identity).toEqual(identity);
    expect(opened({ commits: ['2'.repeat(40)] }).identity).not.toEqual(identity);
    expect(opened({ draft: true }).identity).not.toEqual(identity);
  });

  test('each reopening is a new event, but its copy is not', () => {
    const action = adapter === gitlab ? 'reopen' : 'reopened';
    const reopened = (time: number) =>
      translate(adapter, events.pullRequest(shop, open({ updatedAt: new Date(time) }), action)).identity;
    expect(reopened(5e11)).not.toEqual(opened().identity);
    expect(reopened(5e11)).not.toEqual(reopened(6e11));
    expect(reopened(5e11)).toEqual(reopened(5e11));
  });

  test("drafts, bots' pull requests and our own are quiet, but a stranger cannot pose as us", () => {
    const body = marked('A fix', 'pull-request');
    expect(opened({ draft: true }).event.quiet).toMatch(/draft/);
    expect(opened({ author: bot }).event.quiet).toMatch(/bot/);
    expect(opened({ body }).event.quiet).toMatch(/itself/);
    expect(opened({ body, fromFork: true }).event.quiet).toBeUndefined();
  });

  test('all else is ignored with a reason', () => {
    expect(translate(adapter, events.pullRequest(shop, open(), 'approved')).ignored).toMatch(/approved/);
    expect(opened({ open: false }).ignored).toMatch(/closed/);
    expect(translate(adapter, { ref: 'refs/heads/main' }).ignored).toMatch(/not used/);
  });

  test("a person's comment can be a command, but neither a bot's nor our own", () => {
    expect(commented('dana', '/signalbox mute').command).toEqual({
      name: 'mute',
      argument: '',
      comment: { id: expect.any(Number) },
      user: 'dana',
      address: { kind: 'pull_request', repository: 'acme/Shop', number: 7 },
    });
    expect(commented(bot, '/signalbox mute')).toHaveProperty('ignored');
    expect(commented('signalbox', marked('/signalbox mute', 'abc'))).toHaveProperty('ignored');
  });

  test('what cannot be read is refused by name', () => {
    expect(() => opened({ commits: ['--upload-pack=x'] })).toThrow(/hexadecimal/);
    for (const body of ['', '{', '[]', 'null', 'payload='])
      expect(() => translate(adapter, body)).toThrow(BadInput);
  });
});

describe.each([
  ['GitHub', github, gitHubEvents],
  ['GitLab', gitlab, gitLabEvents],
])('a %s deployment', (_name, adapter, events) => {
  const deployed = (environment: string, state = 'success') =>
    translate(
      adapter,
      events.deployment(shop, { id: 3, commit: HEAD, environment, state, at: new Date(5e11) }),
    );

  test('counts only when it succeeded', () => {
    expect(deployed('staging').event).toMatchObject({
      type: 'deployment',
      refs: { commit: HEAD },
      timestamp: new Date(5e11).toISOString(),
    });
    expect(deployed('staging', 'running').ignored).toMatch(/running/);
  });

  test('is told to be production by its name', () => {
    const names = ['production', 'eu-prod', 'Prod_2', 'staging', 'pre-prod', 'preprod', 'product-demo'];
    expect(names.filter((name) => deployed(name).event.production)).toEqual(names.slice(0, 3));
  });
});

test('GitHub signs the bytes that it sends, which may be a form', () => {
  const json = JSON.stringify(gitHubEvents.pullRequest(shop, open({ title: 'a+b & größe' })));
  const headers = { 'x-hub-signature-256': `sha256=${hmac(asForm(json)).toString('hex')}` };
  expect(verify(github, asForm(json), headers)).toBe(true);
  expect(verify(github, json, headers)).toBe(false);
  expect(translate(github, asForm(json))).toEqual(translate(github, json));
});

test('Gitea signs the JSON inside a form, and an empty signature proves nothing', () => {
  const headers = { 'x-gitea-signature': hmac('{"a": 1}').toString('hex') };
  expect(verify(gitea, asForm('{"a": 1}'), headers)).toBe(true);
  expect(verify(gitea, '{"a": 2}', headers)).toBe(false);
  expect(verify(gitea, '{}', { 'x-gitea-signature': '' })).toBe(false);
});

test('GitLab shows the secret, or signs with it', () => {
  expect(verify(gitlab, '{}', { 'x-gitlab-token': 'secret' })).toBe(true);
  expect(verify(gitlab, '{}', { 'x-gitlab-token': 'secre' })).toBe(false);
  const key = Buffer.from('a key');
  const headers = {
    'webhook-id': 'm1',
    'webhook-timestamp': '17',
    'webhook-signature': `v1,old v1,${hmac('m1.17.{}', key).toString('base64')}`,
  };
  const secret = `whsec_${key.toString('base64')}`;
  expect(verify(gitlab, '{}', headers, secret)).toBe(true);
  expect(verify(gitlab, '{ }', headers, secret)).toBe(false);
});

test('a GitLab update is reviewed only if it brings commits or ends the draft', () => {
  const update = (more = {}) => gitLabEvents.pullRequest(shop, open(), 'update', more);
  expect(translate(gitlab, update())).toHaveProperty('ignored');
  expect(translate(gitlab, update({ oldrev: 'a'.repeat(40) }))).toHaveProperty('event');
  expect(
    translate(gitlab, { ...update(), changes: { draft: { previous: true, current: false } } }),
  ).toHaveProperty('event');
});

test('a pull request whose fork was deleted still comes from a fork', () => {
  const event: any = gitHubEvents.pullRequest(shop, open());
  event.pull_request.head.repo = null;
  expect(translate(github, event).event.from_fork).toBe(true);
});
