import { expect, test } from 'vitest';
import { oneLine } from './wording.ts';

test('a line keeps the words of a coloured text, and what only looks like a colour code', () => {
  expect(oneLine('\x1b[1;32mUp\x1b[0m  for\n[5m]')).toBe('Up for [5m]');
});
