import { EDITOR } from '../../../schemas/editor.ts';
import type { Event } from '../../../schemas/events.ts';
import { traitsOf } from '../../basics/event-types.ts';
import type { Keyring } from '../keys/keyring.ts';

/** The letter is stored with each hash, so these never change. */
const LETTERS = {
  commit: 'c',
  pull_request: 'p',
  issue: 'i',
  build: 'b',
  job: 'j',
  branch: 'r',
  service: 's',
  alertname: 'a',
  suspect: 'u',
  mention: 'm',
  proposal: 'o',
  decision: 'd',
  url: 'l',
} as const;
export type RefKind = keyof typeof LETTERS;

/** People and forges shorten commit ids, so the shortest usual form is what is hashed. */
export const COMMIT_DIGITS = 7;

/** Less what may differ in a link to the same page: its scheme, its fragment and a last slash. */
function pageAt(address: string): string {
  const url = URL.parse(address);
  return url ? url.host + url.pathname.replace(/\/$/, '') + url.search : address;
}

/** What the index keeps in place of a reference. A pull request is its number, and a build is `job#number`. */
export function refOf(keyring: Keyring, kind: RefKind, value: string | number): string {
  const isCommit = kind === 'commit' || kind === 'suspect' || kind === 'proposal';
  const whole = kind === 'url' ? pageAt(String(value)) : String(value);
  const text = isCommit ? whole.slice(0, COMMIT_DIGITS).toLowerCase() : whole;
  return LETTERS[kind] + keyring.hash('ref', kind, text).slice(0, 16);
}

const ISSUE_KEY = /(?<![A-Za-z0-9])[A-Za-z][A-Za-z0-9]{1,19}-[1-9]\d{0,8}(?![A-Za-z0-9])/g;
const MOST_MENTIONS = 5;

/** Words shaped like an issue key, in capitals: branch names often hold one in lower case. */
export const issueKeysIn = (text: string): string[] => [
  ...new Set(text.match(ISSUE_KEY)?.map((key) => key.toUpperCase())),
];

/** The issue keys in a pull request's title and in a branch name. */
export function mentionsOf(event: Event): string[] {
  const branch = event.refs.branch?.replace(/^PR-\d+$/, '') ?? '';
  return issueKeysIn(`${branch} ${traitsOf(event).mentionsIn ?? ''}`).slice(0, MOST_MENTIONS);
}

export function refsOf(keyring: Keyring, event: Event): string[] {
  // What someone tried out in an editor is no part of a commit's story.
  if (event.source.component === EDITOR) return [];
  const { commit, pull_request, issue, build, branch, service } = event.refs;
  const values: [RefKind, string | number | undefined][] = [
    ['commit', commit],
    ['pull_request', pull_request?.number],
    ['issue', issue?.key],
    ['build', build && `${build.job}#${build.number}`],
    ['job', build?.job],
    ['url', build?.url],
    ['branch', pull_request ? undefined : branch],
    ['service', service],
    ['alertname', traitsOf(event).group?.labels.alertname],
    ...mentionsOf(event).map((key): [RefKind, string] => ['mention', key]),
  ];
  return values.flatMap(([kind, value]) => (value === undefined ? [] : refOf(keyring, kind, value)));
}
