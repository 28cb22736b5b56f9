import assert from 'node:assert/strict';
import { z } from 'zod';
import { ProjectSettings, projectOf } from '../../../schemas/config/project.ts';
import { parseOr } from '../../../schemas/parse.ts';
import type { Adapter } from '../../../schemas/ports/adapter.ts';
import type { Translation, Webhook } from '../../../schemas/ports/receive.ts';
import { kitLog } from '../../../text/log.ts';
import { checkReceiving } from './receiving.ts';
import { checkReplying } from './replying.ts';
import { eventOf } from './translation.ts';

const NAME = 'test';

const ALERT = eventOf({
  type: 'incident_analysis',
  title: 'A test alert',
  source: { component: 'test' },
  refs: {},
  from_fork: false,
  status: 'firing',
  labels: {},
  alerts: [],
});

export interface AdapterTrial {
  /** The connection's, as in the config. Replies are really sent, so give the `url` of a stand-in or a test account. */
  settings?: object;
  /** Those of a project that every webhook's event must belong to, by the adapter's `projects`. */
  project?: object;
  /** As the service sends them. */
  webhooks?: (Partial<Omit<Webhook, 'body'>> & { body: string | Uint8Array })[];
  /** What they were signed with, if the adapter has a `verify`. */
  secret?: string;
}

const wrong = (what: string) => (problems: string) => new TypeError(`${what} are not valid: ${problems}`);

/**
 * Holds an adapter to what the hub relies on, in any test runner. It rejects at the first breach, and otherwise gives
 * the translations, for assertions of your own. Each webhook is verified, translated twice and sent broken, and its
 * event is matched to the project and answered. `check` must pass.
 *
 * @example
 * const [triggered] = await testAdapter(adapter, {
 *   settings: { url: standIn.url, token: 'test' },
 *   webhooks: [{ body, headers: { 'x-acme-signature': sign(body, 'secret') } }],
 *   secret: 'secret',
 * });
 * assert.equal(triggered.event.status, 'firing');
 */
export async function testAdapter(
  adapter: Adapter,
  { settings = {}, project: projectSettings, webhooks = [], secret }: AdapterTrial = {},
): Promise<Translation[]> {
  const parsed = parseOr(adapter.settings, settings, wrong('the settings'));
  assert.ok(
    !adapter.settings.safeParse({ ...settings, misspeltSetting: true }).success,
    'an unknown setting must be refused: use z.strictObject',
  );
  const connection = adapter.connect(parsed, { name: NAME, log: kitLog({ connection: NAME }) });

  const schema = z.strictObject({ ...adapter.projects?.settings, ...ProjectSettings.shape });
  assert.ok(schema.safeParse({}).success, 'each setting in projects must be optional, or have a default');
  const own = parseOr(schema, projectSettings ?? {}, wrong("the project's settings"));
  const project = projectOf(NAME, own, new Map([[NAME, adapter]]));

  const { receiver } = connection;
  assert.ok(!receiver || webhooks.length > 0, 'the adapter has a receiver, so give it webhooks');
  assert.ok(!receiver?.verify || secret !== undefined, 'the adapter has a verify, so give the secret');
  if (!receiver) await checkReplying(connection, ALERT, project);

  const translations: Translation[] = [];
  for (const { body, headers = {}, query = {}, endpoint } of webhooks) {
    assert.ok(receiver, 'with these settings the adapter has no receiver');
    const inLowerCase = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
    const webhook = { body: Buffer.from(body), headers: Object.fromEntries(inLowerCase), query, endpoint };
    const translation = await checkReceiving(receiver, webhook, receiver.verify && secret);
    translations.push(translation);
    if (!('event' in translation)) continue;

    const event = eventOf(translation.event);
    if (adapter.projects && projectSettings)
      assert.ok(project.claims?.get(NAME)?.score(event), `the project does not claim "${event.title}"`);
    await checkReplying(connection, { ...event, source: { ...event.source, connection: NAME } }, project);
  }

  const failed = (await connection.check?.([project]))?.filter(({ ok }) => !ok) ?? [];
  assert.deepEqual(failed, [], 'check must pass with settings that work');
  return translations;
}
