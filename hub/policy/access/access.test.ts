import { randomBytes } from 'node:crypto';
import { beforeAll, expect, test, vi } from 'vitest';
import { connectToNats } from '../../../bus/connect.ts';
import { AccessSettings } from '../../../schemas/config/access.ts';
import { startNats } from '../../../test/support/nats.ts';
import { cleanUp } from '../../../test/support/scratch.ts';
import { openStore, type Store } from '../../store/jetstream/store.ts';
import { State } from '../../store/state/state.ts';
import { Access } from './access.ts';

let store: Store;
let here: Access;
let there: Access;

beforeAll(async () => {
  const nats = await connectToNats({ url: [(await startNats()).url] }, 'test');
  cleanUp(() => nats.close());
  store = await openStore(nats);
  const state = new State({ bucket: store.state, manager: store.manager, key: randomBytes(32) });
  const hub = () => new Access(state, AccessSettings.parse({}), () => undefined, 'journal');
  [here, there] = [hub(), hub()];
});

async function headersOf(name: string) {
  const token = await here.tokens.create({
    name,
    role: 'viewer',
    projects: ['*'],
    created: '',
    created_by: '',
  });
  return { authorization: `Bearer ${token}` };
}

test('a token made on one hub works at once on another, and stops working there when revoked', async () => {
  const headers = await headersOf('ada');
  expect(await there.identify(headers)).toMatchObject({ name: 'ada' });
  await here.tokens.revoke('ada');
  await expect.poll(() => there.identify(headers).catch(({ name }) => name)).toBe('Unauthenticated');
});

test('many requests with one token cost one read', async () => {
  const headers = await headersOf('busy');
  const reads = vi.spyOn(store.state, 'get');
  await Promise.all(Array.from({ length: 100 }, () => there.identify(headers)));
  expect(reads).toHaveBeenCalledOnce();
});

test('a login link is refused after 15 minutes', async () => {
  const code = new URL(await here.loginLink('http://127.0.0.1:8470')).hash.slice(1);
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 15 * 60_000);
  cleanUp(() => clock.mockRestore());
  await expect(there.sessions.redeem(code)).rejects.toThrow('expired');
});
