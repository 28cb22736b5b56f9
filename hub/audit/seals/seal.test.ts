import { hash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MerkleTree, rootFrom } from './merkle.ts';
import { entryOf, readFullSeal, writeSeal } from './seal.ts';
import { Signer, Verifier } from './signing.ts';

const SEEDED = { seed: 3 };
const signerOf = (name: string) => new Signer({ derive: () => hash('sha256', name, 'buffer') });
const signer = signerOf('hub');
const marks = { events: 0, runs: 0, receipts: 0 };
const facts = {
  format: 1,
  number: 1,
  time: '2026-03-01T10:00:00.000Z',
  previous: '',
  after: marks,
  through: marks,
} as const;

const entries = fc.array(
  fc.record({
    stream: fc.constantFrom('events', 'runs', 'receipts'),
    sequence: fc.nat(),
    trace: fc.option(fc.stringMatching(/^[0-9a-f]{32}$/), { nil: undefined }),
    digest: fc.stringMatching(/^[\w-]{43}$/),
  }),
);

test('a path leads to the root from its own line, and from no other', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.string(), { minLength: 1, maxLength: 40, size: 'max' }), (lines) => {
      const tree = new MerkleTree(lines);
      for (const [leaf, line] of lines.entries()) {
        expect(lines.filter((each) => rootFrom(each, tree.pathOf(leaf)) === tree.root)).toEqual([line]);
      }
    }),
    { ...SEEDED, numRuns: 20 },
  );
});

test('a seal reads back as it was written, with the public key alone and with no other key', () => {
  fc.assert(
    fc.property(entries, (written) => {
      const text = writeSeal(facts, written, signer);
      expect(readFullSeal(text, new Verifier(signer.pem))?.lines.map(entryOf)).toEqual(written);
      expect(readFullSeal(text, signerOf('other'))).toBeUndefined();
    }),
    SEEDED,
  );
});

test('a seal in which any character is changed does not read', () => {
  fc.assert(
    fc.property(entries, fc.nat(), fc.constantFrom(...'0aA \n"'), (written, place, character) => {
      const text = writeSeal(facts, written, signer);
      const at = place % text.length;
      fc.pre(text[at] !== character);
      expect(readFullSeal(text.slice(0, at) + character + text.slice(at + 1), signer)).toBeUndefined();
    }),
    { ...SEEDED, numRuns: 300 },
  );
});
