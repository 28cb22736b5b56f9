import { expect, it } from 'vitest';
import { ownersByRegex, ownersOf } from './codeowners.ts';

const GITHUB =
  '\ufeff# Owners\r\n* @all\r\n*.js @js # front end\r\ndocs/* docs@example.com\r\n/apps/ @apps\r\n/apps/free\r\nmy\\ files/ @spaces\r\n';

it.each([
  ['README', ['@all']],
  ['src/a.js', ['@js']],
  ['docs/a.md', ['docs@example.com']],
  ['docs/deep/a.md', ['@all']],
  ['apps/a/b.js', ['@apps']],
  ['apps/free/b.js', []],
  ['my files/a', ['@spaces']],
])('gives %s to the last rule that matches', (path, owners) => {
  expect(ownersOf(GITHUB, [path])).toEqual(owners);
});

it('joins GitLab’s sections, with their default owners', () => {
  expect(ownersOf('* @all\n[Data Base][2] @dba\n*.sql\n^[Docs]\n*.md @writers', ['a.sql'])).toEqual([
    '@all',
    '@dba',
  ]);
});

it('passes over a pattern that would take too long to match', () => {
  expect(
    ownersOf(`* @all\n${'*a'.repeat(30)} @slow\n${'a{'.repeat(50_000)} @long`, ['a'.repeat(60)]),
  ).toEqual(['@all']);
});

it('a folder in brackets is taken as it is written', () => {
  const file = '* @all\n/app/[id]/ @items\n/app/\\[slug\\]/ @pages\n/app/[...rest]/page.tsx @rest';
  const paths = ['app/[id]/page.tsx', 'app/[slug]/page.tsx', 'app/[...rest]/page.tsx'];
  expect(ownersOf(file, paths)).toEqual(['@items', '@pages', '@rest']);
});

it.each([
  ['cart/total.go', ['@gophers', '@acme/others']],
  ['cart/total_go', ['@acme/others']],
  ['web/my page#1.js', ['@web', '@spaced']],
  ['docs/a.md', ['@acme/others', '@writers']],
])("by Gitea's regular expressions, %s belongs to %j", (path, owners) => {
  const file = String.raw`.*\\.go @gophers # @nobody
web/.* @web
!web/.* @acme/others
web/my\ page\#1.js @spaced
docs/* @writers
( @broken`;
  expect(ownersByRegex(file.replaceAll('\n', '\r\n'), [path])).toEqual(owners);
});

it('a regular expression that would never end gives no owners', () => {
  expect(ownersByRegex('(a+)+b @slow', ['a'.repeat(60)])).toEqual([]);
});
