import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseSearch } from './search.ts';

const meaningsOf = (text: string) =>
  parseSearch(text).meanings.map(({ ref, repository }) =>
    [...ref, repository?.path].filter(Boolean).join(' '),
  );

test.for([
  ['34', 'pull_request 34'],
  [' #34 ', 'pull_request 34'],
  ['!34', 'pull_request 34'],
  ['PR-34', 'pull_request 34'],
  ['Acme/Shop#34', 'pull_request 34 acme/shop'],
  ['acme/web/shop!34', 'pull_request 34 acme/web/shop'],
  ['https://forge.example/acme/shop/pull/34/files?w=1', 'pull_request 34 acme/shop'],
  ['https://forge.example/acme/shop/pulls/34#issuecomment-7', 'pull_request 34 acme/shop'],
  ['https://forge.example/acme/shop/issues/34#issuecomment-7', 'pull_request 34 acme/shop'],
  ['https://forge.example/acme/web/shop/-/merge_requests/34#note_7', 'pull_request 34 acme/web/shop'],
  ['shop-12', 'issue SHOP-12'],
  ['https://jira.example/browse/SHOP-12?focusedCommentId=7', 'issue SHOP-12'],
  ['https://jira.example/jira/software/projects/SHOP/boards/1?selectedIssue=SHOP-12', 'issue SHOP-12'],
  ['ABCDEF0', 'commit abcdef0'],
  ['acme/shop@abcdef0', 'commit abcdef0'],
  ['https://forge.example/acme/shop/-/commit/abcdef012#diff', 'commit abcdef012'],
  ['https://forge.example/acme/shop/pull/34/commits/abcdef012', 'commit abcdef012'],
  ['1234567', 'pull_request 1234567'],
  ['1234567', 'commit 1234567'],
  ['shop/api/main#56', 'build shop/api/main#56'],
  ['shop/feature/search#7', 'build shop/feature%2Fsearch#7'],
  ['nightly build #56', 'build nightly build#56'],
  ['shop/feature/search', 'job shop/feature%2Fsearch'],
  ['https://ci.example/view/all/job/shop/job/feature%252Fsearch/7/console', 'build shop/feature%2Fsearch#7'],
  ['https://ci.example/job/nightly%20build/', 'job nightly build'],
  [
    'https://forge.example/acme/shop/actions/runs/91/job/5?pr=3',
    'url https://forge.example/acme/shop/actions/runs/91',
  ],
  ['https://ci.example/results?buildId=5&view=logs', 'url https://ci.example/results?buildId=5'],
])('%s can mean %s', ([text, meaning]) => {
  expect(meaningsOf(text)).toContain(meaning);
});

test.for([
  'https://forge.example/acme/shop/-/issues/34',
  'https://forge.example/acme/shop/actions/runs/34',
  'https://ci.example/job/shop/34/',
])('%s is no pull request', (url) => {
  expect(meaningsOf(url).join()).not.toContain('pull_request');
});

test('a link to a trace means that trace', () => {
  const trace = 'ab'.repeat(16);
  expect(parseSearch(`https://hub.example/traces/${trace}/chain`)).toEqual({ trace, meanings: [] });
});

test('any text means something', () => {
  const urls = fc.webUrl({ withQueryParameters: true, withFragments: true });
  fc.assert(
    fc.property(fc.oneof(fc.string({ unit: 'binary' }), urls), (text) => meaningsOf(text).length > 0),
    { seed: 3 },
  );
});
