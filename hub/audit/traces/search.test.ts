import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BadInput } from '../../../schemas/errors.ts';
import { parseSearch } from './search.ts';

test.for([
  ['34', 'pull_request 34'],
  [' #34 ', 'pull_request 34'],
  ['!34', 'pull_request 34'],
  ['PR-34', 'pull_request 34'],
  ['https://forge.example/acme/shop/pull/34/files', 'pull_request 34'],
  ['https://forge.example/acme/shop/-/merge_requests/34', 'pull_request 34'],
  ['shop-12', 'issue SHOP-12'],
  ['https://jira.example/browse/SHOP-12', 'issue SHOP-12'],
  ['ABCDEF0', 'commit abcdef0'],
  ['1234567', 'pull_request 1234567'],
  ['1234567', 'commit 1234567'],
  ['shop/api/main#56', 'build shop/api/main#56'],
  ['nightly build #56', 'build nightly build#56'],
])('%s can mean %s', ([text, meaning]) => {
  expect(parseSearch(text).refs.map((ref) => ref.join(' '))).toContain(meaning);
});

test('any other text is refused with the forms that work', () => {
  expect(() => parseSearch('checkout is slow')).toThrow('give a trace id');
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) => {
      try {
        const { trace, refs } = parseSearch(text);
        return trace !== undefined || refs.length > 0;
      } catch (error) {
        return error instanceof BadInput;
      }
    }),
    { seed: 3 },
  );
});
