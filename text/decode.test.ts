import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decode, decodeChunks, decodeLossy, unreadNote } from './decode.ts';

const GBK = Buffer.from('b6a9b5a5', 'hex');
const marked = (text: string) => [
  Buffer.from(`\ufeff${text}`),
  Buffer.from(`\ufeff${text}`, 'utf16le'),
  Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
];

test('a byte order mark outranks the setting, wherever a stream is cut', async () => {
  const check = async (text: string, cut: number) => {
    for (const bytes of marked(text)) {
      async function* chunks() {
        yield* [bytes.subarray(0, cut), bytes.subarray(cut)];
      }
      let streamed = '';
      for await (const chunk of decodeChunks(chunks(), 'gbk')) streamed += chunk;
      expect([decode(bytes, 'gbk'), streamed]).toEqual([text, text]);
    }
  };
  await fc.assert(fc.asyncProperty(fc.string({ unit: 'grapheme' }), fc.integer({ min: 3, max: 30 }), check), {
    seed: 1,
  });
});

test('an encoding is never guessed, and what does not fit is named', () => {
  expect(decode(GBK, 'gbk')).toBe('订单');
  expect(() => decode(GBK)).toThrow('not UTF-8');
  expect(() => decode(GBK.subarray(0, 3), 'gbk')).toThrow('not GBK');
  expect(unreadNote(decodeLossy(GBK), '--encoding')).toMatch(/not UTF-8.*--encoding/);
  expect(unreadNote('订单', '--encoding')).toBeUndefined();
});
