import fc from 'fast-check';
import { expect, it } from 'vitest';
import { PartialBody } from './partial-body.ts';

it('gives back the bytes however they were cut, and they outlive its memory', () => {
  const sizes = fc.array(fc.oneof(fc.nat(10), fc.nat(400_000)), { maxLength: 8 });
  fc.assert(
    fc.property(sizes, (sizes) => {
      const chunks = sizes.map((size, at) => Buffer.alloc(size, at + 1));
      const body = new PartialBody(4_000_000);
      for (const chunk of chunks) body.add(chunk);
      const whole = body.whole();
      body.free();
      expect(whole.equals(Buffer.concat(chunks))).toBe(true);
    }),
    { seed: 1 },
  );
});
