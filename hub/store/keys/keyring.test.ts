import { readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, test, vi } from 'vitest';
import { NotFound, Unavailable, UsageError } from '../../../schemas/errors.ts';
import { keyBuckets, openKeyring, setClock, writingKey } from '../../../test/support/keyring.ts';
import { scratchDir } from '../../../test/support/scratch.ts';
import { decrypt, encrypt } from '../format/cipher.ts';
import { Keyring } from './keyring.ts';

let newBucket;
beforeAll(async () => {
  newBucket = await keyBuckets();
});

async function newStore() {
  const bucket = await newBucket();
  const dir = join(scratchDir(), 'keys');
  const open = () => openKeyring(bucket, { dir });
  return { bucket, dir, open, keyring: await open() };
}

test('a first start makes a key that only its user can read', async () => {
  const { dir } = await newStore();
  expect(readdirSync(dir)).toEqual(['master.key']);
  expect(statSync(join(dir, 'master.key')).mode & 0o777).toBe(0o600);
});

test('hubs that start together on one folder agree on every key', async () => {
  const [bucket, dir] = [await newBucket(), scratchDir()];
  const keyrings = await Promise.all([1, 2, 3, 4].map(() => openKeyring(bucket, { dir })));
  for (const keyring of keyrings) {
    expect(keyring.hash('x')).toBe(keyrings[0].hash('x'));
    expect(await writingKey(keyring)).toEqual(await writingKey(keyrings[0]));
  }
});

test('of hubs that start together with different keys, only one gets in', async () => {
  const bucket = await newBucket();
  const starts = await Promise.allSettled([1, 2, 3].map(() => openKeyring(bucket, { dir: scratchDir() })));
  expect(starts.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected', 'rejected']);
});

test('a missing key stops the start, and no new one is made', async () => {
  const { dir, open } = await newStore();
  rmSync(join(dir, 'master.key'));
  await expect(open()).rejects.toThrow(/master\.key is missing/);
  expect(readdirSync(dir)).toEqual([]);
});

test("another store's key stops the start, and nothing is written", async () => {
  const [ours, theirs] = [await newStore(), await newStore()];
  const lastWrite = async () => (await ours.bucket.status()).streamInfo.state.last_seq;
  const before = await lastWrite();
  setClock(Date.now() + 3 * 86_400_000);
  await expect(openKeyring(ours.bucket, { dir: theirs.dir })).rejects.toThrow(/is not the key that this/);
  expect(await lastWrite()).toBe(before);
});

test('a journal without its wrapped keys stops the start', async () => {
  const opening = Keyring.open(await newBucket(), { dir: scratchDir() }, { hasRecords: true } as any);
  await expect(opening).rejects.toThrow(/Restore the whole store/);
});

test('a key file saved with a BOM and CRLF is the same key, and a cut one is named', async () => {
  const { dir, open, keyring } = await newStore();
  const file = join(dir, 'master.key');
  const text = readFileSync(file, 'utf8').trim();
  writeFileSync(file, `\ufeff${text}\r\n`);
  expect((await open()).hash('x')).toBe(keyring.hash('x'));
  writeFileSync(file, text.slice(0, 20));
  await expect(open()).rejects.toThrow(
    new UsageError(`${file} is not a key: it must hold 32 random bytes in base64.`),
  );
});

test('each day has its own data key, and the old ones stay readable', async () => {
  setClock('2030-01-01T23:59:59Z');
  const { keyring, open } = await newStore();
  const first = await writingKey(keyring);
  setClock('2030-01-02T00:00:00Z');
  const second = await writingKey(keyring);
  expect([first.id, second.id]).toEqual(['2030-01-01', '2030-01-02']);
  expect(second.key).not.toEqual(first.key);
  expect(await (await open()).traceKey(first.id, 'trace')).toEqual(first.key);
});

test('asking for an unknown data key makes none', async () => {
  const { keyring, bucket } = await newStore();
  await expect(keyring.traceKey('2001-01-01', 'trace')).rejects.toThrow(NotFound);
  expect(await bucket.get('data.2001-01-01')).toBeNull();
});

test("a rotation reaches the other hubs, and replaces tomorrow's key too", async () => {
  setClock('2030-01-01T12:00:00Z');
  const { keyring, open } = await newStore();
  const other = await open();
  await keyring.rotate();
  await other.refresh();
  expect(await writingKey(other)).toEqual({ ...(await writingKey(keyring)), id: '2030-01-01.1' });
  setClock('2030-01-02T12:00:00Z');
  expect(await other.currentKeyId()).toBe('2030-01-02.1');
});

test('without its wrapping key, a hub writes through one midnight and is then unavailable', async () => {
  setClock('2030-01-01T12:00:00Z');
  const { keyring, dir } = await newStore();
  renameSync(dir, `${dir}.away`);
  await expect(keyring.rotate()).rejects.toThrow(/is missing/);
  setClock('2030-01-02T12:00:00Z');
  expect(await keyring.currentKeyId()).toBe('2030-01-02');
  setClock('2030-01-03T12:00:00Z');
  await expect(keyring.currentKeyId()).rejects.toThrow(Unavailable);
  renameSync(`${dir}.away`, dir);
  expect(await keyring.currentKeyId()).toBe('2030-01-03');
});

test.each([0, 1, 2])('a rewrap cut short after %i keys loses none, and can be finished', async (done) => {
  setClock('2030-01-01T12:00:00Z');
  const { keyring, bucket, dir, open } = await newStore();
  const written = await writingKey(keyring);
  await keyring.stored.wrapper.rotate();

  const put = bucket.put.bind(bucket);
  let writes = 0;
  const crash = vi
    .spyOn(bucket, 'put')
    .mockImplementation((...args) => (writes++ < done ? put(...args) : Promise.reject(new Error('cut'))));
  await expect(keyring.stored.rewrap()).rejects.toThrow('cut');
  crash.mockRestore();

  const restarted = await open();
  expect((await restarted.stored.census()).get('master.key')).toBe(3 - done);
  await restarted.stored.rewrap();
  rmSync(join(dir, 'master.key'));
  const last = await open();
  expect(await last.traceKey(written.id, 'trace')).toEqual(written.key);
  expect(last.hash('x')).toBe(keyring.hash('x'));
});

test('a ciphertext opens only unchanged and in its own context', () => {
  const key = Buffer.alloc(32, 7);
  const property = fc.property(fc.uint8Array(), fc.string(), fc.nat(), (bytes, context, bit) => {
    const sealed = encrypt(key, Buffer.from(bytes), context);
    expect(decrypt(key, sealed, context)).toEqual(Buffer.from(bytes));
    expect(() => decrypt(key, sealed, `${context}x`)).toThrow();
    sealed[(bit >> 3) % sealed.length] ^= 1 << (bit % 8);
    expect(() => decrypt(key, sealed, context)).toThrow();
  });
  fc.assert(property, { seed: 1 });
});
