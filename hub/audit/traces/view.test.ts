import fc from 'fast-check';
import { expect, test } from 'vitest';
import { viewJson } from './view.ts';

test('a view that is written in pieces reads as the view, wherever a character is cut', () => {
  const body = fc
    .tuple(fc.integer({ min: 0, max: 3 }), fc.string({ unit: 'binary' }))
    .map(([short, text]) => `${'x'.repeat(2 ** 16 - short)}😀"\\${text}`);
  const record = fc.oneof(
    fc.record({ kind: fc.constant('webhook'), body }),
    fc.record({ kind: fc.constant('skipped'), reason: fc.string() }),
  );
  fc.assert(
    fc.property(fc.array(record, { maxLength: 3 }), (records) => {
      const view: any = { title: 'A "title"', records };
      const bytes = Buffer.concat([...viewJson(view)].map((piece) => Buffer.from(piece)));
      expect(JSON.parse(bytes.toString())).toEqual(view);
    }),
    { seed: 1, numRuns: 50 },
  );
});
