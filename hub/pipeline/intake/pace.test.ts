import { expect, test } from 'vitest';
import { endOfTurn } from '../../../bus/turn.ts';
import { Pace } from './pace.ts';

test('a flood is spread over many turns, and another connection does not wait behind it', async () => {
  const pace = new Pace();
  const admitted = [];
  const send = (connection) => pace.admit(connection).then(() => admitted.push(connection));
  const all = Promise.all([...Array.from({ length: 100 }, () => send('alerts')), send('ci')]);

  await endOfTurn();
  expect(admitted.length).toBeLessThan(10);
  await all;
  expect(admitted).toHaveLength(101);
  expect(admitted.indexOf('ci')).toBeLessThan(5);
});
