import { repositoryPath } from '../../../schemas/config/matching.ts';
import { TraceId } from '../../../schemas/names.ts';
import { percentDecoded } from '../../../text/decode.ts';
import type { RefKind } from '../../store/index/refs.ts';

export interface Meaning {
  ref: [RefKind, string];
  /** Of a pull request, if the text says whose it is. */
  repository?: { path: string; host?: string };
}

/** What someone is looking for. A text can mean more than one thing: `1234567` is a pull request or a commit. */
export interface Sought {
  trace?: string;
  /** The likeliest first. */
  meanings: Meaning[];
}

export const SEARCH_FORMS =
  'A trace id, issue (SHOP-12), pull request (#34, acme/shop#34), commit, build (shop/main#56), job, service or alert name, or the URL of an issue, pull request, commit, build or comment';

const PULL_REQUEST = /^(?:[#!]|(?:PR|MR)[ #!-]{0,2})?(\d{1,9})$/i;
const ISSUE = /^[a-z]\w*-\d+$/i;
const COMMIT = /^(?:\S+@)?([0-9a-f]{7,64})$/i;
const NUMBERED = /^([^#]*[^#\s]) ?([#!])(\d{1,9})$/;

const PATHS = {
  trace: /\/traces\/([0-9a-f]{32})(?:\/|$)/,
  // Where issues and pull requests share their numbers, a comment's address may call either an issue.
  pullRequest:
    /^\/(.+?)(?:\/-\/merge_requests|\/merge_requests|\/pulls?|(?<!\/-)\/issues)\/(\d{1,9})(?:\/|$)/,
  commit: /\/commits?\/([0-9a-f]{7,64})(?:[/.]|$)/i,
  issue: /\/browse\/([^/]+)/,
  job: /((?:\/job\/[^/]+)+)(?:\/(\d{1,9})(?:\/|$))?/,
};
const MOST_FOLDERS = 10;

const meaning = (kind: RefKind, value: string): Meaning => ({ ref: [kind, value] });

const asIssue = (key: string | undefined | null): Meaning[] =>
  key && ISSUE.test(key) ? [meaning('issue', key.toUpperCase()), meaning('mention', key.toUpperCase())] : [];

const asCommit = (commit: string | undefined): Meaning[] =>
  commit ? [meaning('commit', commit.toLowerCase()), meaning('suspect', commit.toLowerCase())] : [];

const asPullRequest = (number: string | undefined, repository?: Meaning['repository']): Meaning[] =>
  number ? [{ ref: ['pull_request', String(Number(number))], repository }] : [];

/** People write the branch `feature/x` of the job `shop` as `shop/feature/x`, and its job is `shop/feature%2Fx`. */
function asJob(name: string, number?: string): Meaning[] {
  const parts = name.split('/');
  const spellings = parts
    .slice(0, MOST_FOLDERS)
    .map((_, folders) => [...parts.slice(0, folders), parts.slice(folders).join('%2F')].join('/'));
  return [...new Set([name, ...spellings])].map((job) =>
    number ? meaning('build', `${job}#${Number(number)}`) : meaning('job', job),
  );
}

/** A build's log or a message's thread lies below its own address, which ends in some number. */
function asAddress({ origin, pathname, search }: URL): Meaning[] {
  const whole = origin + pathname + search;
  const above = [...whole.matchAll(/(?<=\d)[/?&]/g)]
    .filter(({ index }) => index > origin.length)
    .map(({ index }) => whole.slice(0, index));
  return [whole, ...above.reverse()].map((address) => meaning('url', address));
}

export function pullRequestAt({ hostname, pathname }: URL) {
  const [, path, number] = PATHS.pullRequest.exec(pathname) ?? [];
  return path ? { number, repository: { path: repositoryPath(path), host: hostname } } : undefined;
}

function parseUrl(url: URL): Sought {
  const { pathname, searchParams } = url;
  const trace = PATHS.trace.exec(pathname)?.[1];
  if (trace) return { trace, meanings: [] };
  const commit = PATHS.commit.exec(pathname)?.[1];
  if (commit) return { meanings: asCommit(commit) };

  const pull = pullRequestAt(url);
  const [, folders, build] = PATHS.job.exec(pathname) ?? [];
  return {
    meanings: [
      ...asPullRequest(pull?.number, pull?.repository),
      ...asIssue(PATHS.issue.exec(pathname)?.[1] ?? searchParams.get('selectedIssue')),
      ...asAddress(url),
      ...(folders ? asJob(percentDecoded(folders.replace(/\/job\/([^/]+)/g, '/$1').slice(1)), build) : []),
    ],
  };
}

/** The index holds only keyed hashes, so a search is for a whole name, never for a part of one. */
export function parseSearch(text: string): Sought {
  const query = text.trim();
  if (TraceId.safeParse(query.toLowerCase()).success) return { trace: query.toLowerCase(), meanings: [] };
  const url = /^https?:\/\//i.test(query) && URL.parse(query);
  if (url) return parseUrl(url);

  const [, name, sign, number] = NUMBERED.exec(query) ?? [];
  return {
    meanings: [
      ...asPullRequest(PULL_REQUEST.exec(query)?.[1]),
      ...asIssue(query),
      ...asCommit(COMMIT.exec(query)?.[1]),
      ...(name ? asPullRequest(number, { path: repositoryPath(name) }) : []),
      ...(name && sign === '#' ? asJob(name, number) : asJob(query)),
      meaning('service', query),
      meaning('alertname', query),
    ],
  };
}
