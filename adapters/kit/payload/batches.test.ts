import fc from 'fast-check';
import { expect, test } from 'vitest';
import { batchesOf } from './batches.ts';

test('the batches of a document hold its whole array, in order, and each has all of its other fields', () => {
  const tricky = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom('alerts', '\\', '"],[', { alerts: [1, 2] }),
  );
  let splits = 0;
  const property = fc.property(
    tricky,
    fc.array(tricky, { size: 'medium' }),
    tricky,
    fc.nat(2),
    (before, alerts, after, indent) => {
      const text = JSON.stringify({ before, alerts, after }, null, indent);
      const batches = [...batchesOf(Buffer.from(text), 'alerts', 150)].map((batch) => JSON.parse(`${batch}`));
      if (batches.length > 1) splits++;

      const whole = JSON.parse(text);
      expect(batches.flatMap((batch) => batch.alerts)).toEqual(whole.alerts);
      for (const batch of batches) expect({ ...batch, alerts: whole.alerts }).toEqual(whole);
    },
  );

  fc.assert(property, { seed: 1, numRuns: 200 });
  expect(splits).toBeGreaterThan(50);
});
