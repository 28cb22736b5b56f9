import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { expect, test } from 'vitest';
import { scratchDir } from '../../../test/support/scratch.ts';
import { DependencyCache } from './cache.ts';

const put = (cache: DependencyCache, key: string, isWhole = true) =>
  cache.write(key, (archive) => finished(archive.end(key.repeat(10))).then(() => isWhole));

function age(cache: DependencyCache, key: string, days: number) {
  const then = new Date(Date.now() - days * 86_400_000);
  utimesSync(join(cache.dir, key), then, then);
}

test('the least recently used archive makes room, and whoever is reading it still gets it whole', async () => {
  const cache = new DependencyCache(scratchDir(), 25);
  for (const key of 'ab') await put(cache, key);
  const reading = await cache.read('b');
  age(cache, 'a', 2);
  age(cache, 'b', 1);
  await text(await cache.read('a'));
  await put(cache, 'c');

  expect(readdirSync(cache.dir).sort()).toEqual(['a', 'c']);
  expect(await text(reading)).toBe('b'.repeat(10));
});

test('what is unfinished or over a week old is not used', async () => {
  const cache = new DependencyCache(scratchDir(), 100);
  await put(cache, 'a');
  age(cache, 'a', 8);
  await put(cache, 'b', false);
  expect([await cache.read('a'), await cache.read('b')]).toEqual([undefined, undefined]);
});
